"""Plants each mistake of planted/, and asks that it is found at its smallest shape."""

import ctypes
import importlib.util
import math
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

from planted.cuda_mistakes import CUDA_MISTAKES
from planted.kernels import KERNELS
from planted.mistake import Mistake
from planted.triton_mistakes import TRITON_MISTAKES

import shapefuzz as sf

_FOLDER = Path(__file__).with_name("planted")
_CASES = 200


def _loaded(file: str, text: str, folder: Path) -> Callable[..., object]:
    folder.mkdir(parents=True)
    source = folder / file
    source.write_text(text)
    if source.suffix == ".cu":
        library = source.with_suffix(".so")
        command = ["nvcc", "-w", "-shared", "-Xcompiler", "-fPIC", str(source), "-o", str(library)]
        subprocess.run(command, check=True)
        return KERNELS[file].call(ctypes.CDLL(str(library)))
    spec = importlib.util.spec_from_file_location(source.stem, source)
    assert spec is not None
    assert spec.loader is not None
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return KERNELS[file].call(module)


def _findings(
    file: str, function: Callable[..., object], is_huge: bool, cases: int
) -> list[sf.Finding]:
    kernel = KERNELS[file]
    options: sf.Options = {
        "device": "simt",
        "cases": cases,
        "explain_time": 0,
        "fail_fast": is_huge,
    }
    if is_huge:
        return sf.find(
            function, kernel.huge_signature, props=[sf.no_index_overflow()], **options
        ).findings
    return sf.find(function, kernel.signature, ref=kernel.reference, **options).findings


def _sizes_of(finding: sf.Finding) -> dict[str, int]:
    return {name: size for name, size in finding.dims.items() if name.isupper()}


def _is_smallest(mistake: Mistake, sizes: dict[str, int]) -> bool:
    """By the mistake's label. An overflow has many such shapes, in which no one dim can be less."""
    assert mistake.fails is not None
    if mistake.smallest is not None:
        return mistake.fails(**sizes) and math.prod(sizes.values()) <= math.prod(
            mistake.smallest.values()
        )
    lowered = [{**sizes, name: size - 1} for name, size in sizes.items() if size > 1]
    return mistake.fails(**sizes) and not any(mistake.fails(**one) for one in lowered)


def _grade(mistake: Mistake, folder: Path, cases: int) -> str:
    text = (_FOLDER / mistake.file).read_text().replace(mistake.right, mistake.wrong)
    function = _loaded(mistake.file, text, folder / mistake.name)
    findings = _findings(mistake.file, function, mistake.kind == "overflow", cases)
    if not findings:
        print(f"MISSED    {mistake.name}", flush=True)
        return "missed"
    least = min(findings, key=lambda one: math.prod(_sizes_of(one).values()))
    sizes = _sizes_of(least)
    grade = "smallest" if _is_smallest(mistake, sizes) else "LARGER"
    print(f"{grade:<9} {mistake.name:<42} {least.cause:<24} {sizes}", flush=True)
    return grade


def run(only: str, cases: int | None) -> bool:
    mistakes = [one for one in CUDA_MISTAKES + TRITON_MISTAKES if only in one.name]
    alarms = 0
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        grades = [_grade(mistake, folder, cases or _CASES) for mistake in mistakes]
        for file in sorted({one.file for one in mistakes}):
            correct = _loaded(file, (_FOLDER / file).read_text(), folder / file)
            for is_huge in [False, True] if KERNELS[file].huge_signature else [False]:
                for finding in _findings(file, correct, is_huge, cases or _CASES):
                    alarms += 1
                    print(f"FALSE ALARM in {file}\n{finding}")
    found, smallest = len(grades) - grades.count("missed"), grades.count("smallest")
    print(
        f"{found} of {len(grades)} found, {smallest} at the smallest shape; {alarms} false alarms"
    )
    return smallest == len(grades) and alarms == 0
