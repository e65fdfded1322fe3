"""Launches a second with all checks on, as ratios in one run."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

_GOALS = {"softmax [4,128]": 50, "layer norm [4,128]": 50, "matmul 32 x 32 x 32": 5}


def _print_ratios(own: dict[str, float], other: dict[str, float], goals: dict[str, float]) -> bool:
    for name, rate in own.items():
        beside = f"{other[name]:>9.0f} /s beside it: {rate / other[name]:6.1f}x" if other else ""
        goal = f", goal {goals[name]}x" if name in goals else ""
        print(f"{name:<26} {rate:>9.0f} /s {beside}{goal}")
    return all(own[name] >= goal * other[name] for name, goal in goals.items())


def _triton_rates(interprets: bool) -> dict[str, float]:
    script = Path(__file__).with_name("speed_kernels.py")
    environment = {**os.environ, "TRITON_INTERPRET": str(int(interprets))}
    return dict(json.loads(subprocess.check_output([sys.executable, script], env=environment)))


def beside_the_interpreter() -> bool:
    return _print_ratios(_triton_rates(False), _triton_rates(True), dict(_GOALS))


def _launch_rates(program: str) -> dict[str, float]:
    # It has a runtime of its own.
    environment = {**os.environ, "LD_PRELOAD": "", "LD_LIBRARY_PATH": ""}
    with tempfile.NamedTemporaryFile("r") as results:
        command = [program, f"--benchmark_out={results.name}"]
        subprocess.run(command, env=environment, capture_output=True, check=True)
        return {run["name"]: run["rate"] for run in json.load(results)["benchmarks"]}


def beside_another_build(program: str | None) -> bool:
    own = _launch_rates(os.path.join(os.environ["SHAPEFUZZ_BIN"], "simt-launches"))
    if program is None:
        return _print_ratios(own, {}, {})
    return _print_ratios(
        own, _launch_rates(program), {name: 0.5 for name in own if "2x128" in name}
    )
