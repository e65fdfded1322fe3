"""The Python side of `bench peers`. Takes a JSON list of orders, and prints a list of answers."""

from __future__ import annotations

import contextlib
import json
import os
import resource
import sys
import warnings
from collections.abc import Callable
from typing import Any

import hypothesis
import torch
from challenges import CHALLENGES, Counterexample
from faults import FAULTS, Arguments, Fault
from hypothesis import strategies as st

Judge = Callable[[Any], Counterexample]


class FoundError(Exception):
    pass


def run_hypothesis(
    inputs: st.SearchStrategy[Any], judge: Judge, seed: int, cases: int
) -> dict[str, Any]:
    """A call that a precondition discards is not counted."""
    verdicts: list[Counterexample] = []

    @hypothesis.seed(seed)
    @hypothesis.settings(
        max_examples=cases,
        database=None,
        deadline=None,
        report_multiple_bugs=False,
        phases=[hypothesis.Phase.generate, hypothesis.Phase.shrink],
        suppress_health_check=list(hypothesis.HealthCheck),
        verbosity=hypothesis.Verbosity.quiet,
    )
    @hypothesis.given(inputs)
    def test(value: Any) -> None:
        verdicts.append(judge(value))
        if verdicts[-1] is not None:
            raise FoundError

    with contextlib.suppress(FoundError):
        test()
    if not any(verdicts):
        return {"smallest": "", "to_find": len(verdicts), "to_shrink": 0, "to_shape": 0}
    to_find = 1 + next(call for call, verdict in enumerate(verdicts) if verdict)
    return {
        "smallest": verdicts[-1],
        "to_find": to_find,
        # The last call replays the result.
        "to_shrink": len(verdicts) - to_find - 1,
        "to_shape": 1 + verdicts.index(verdicts[-1]) - to_find,
    }


def holds(fault: Fault, faulty: bool, sizes: Arguments, seed: int) -> bool:
    # torch.manual_seed would also seed every other device, at many times the cost.
    torch.default_generator.manual_seed(seed)
    try:
        return fault.check(faulty, *fault.make(*sizes))
    except (RuntimeError, IndexError):
        return False


def holds_in_a_child(fault: Fault, faulty: bool, sizes: Arguments, seed: int) -> bool:
    """Hypothesis dies with its process, so a crash needs a fork for each case."""
    child = os.fork()
    if child == 0:
        os._exit(0 if holds(fault, faulty, sizes, seed) else 1)
    return os.waitpid(child, 0)[1] == 0


def judge_of(fault: Fault, faulty: bool) -> Judge:
    run = holds_in_a_child if fault.crashes else holds
    return lambda case: None if run(fault, faulty, *case) else str(fault.weight(*case[0]))


def cases_of(fault: Fault) -> st.SearchStrategy[tuple[Arguments, int]]:
    return st.tuples(fault.sizes, st.integers(0, 2**32 - 1))


def cpu_seconds() -> float:
    usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return sum(usage.ru_utime + usage.ru_stime for usage in usages)


def rate(run: Callable[[], int]) -> float:
    start = cpu_seconds()
    return run() / (cpu_seconds() - start)


def passing_rates(fault: Fault, signature: str, cases: int) -> dict[str, float]:
    """The bare loop runs the cases that Hypothesis drew."""
    import shapefuzz as sf

    drawn: list[tuple[Arguments, int]] = []
    judge = judge_of(fault, faulty=False)

    def keep_and_judge(case: tuple[Arguments, int]) -> Counterexample:
        drawn.append(case)
        return judge(case)

    def with_hypothesis() -> int:
        drawn.clear()
        outcome = run_hypothesis(cases_of(fault), keep_and_judge, 0, cases)
        assert not outcome["smallest"], "the fixed version fails"
        return len(drawn)

    def bare() -> int:
        return sum(holds(fault, False, *case) for _ in range(4) for case in drawn)

    def passes(*arguments: object) -> None:
        assert fault.check(False, *arguments)

    def with_shapefuzz() -> int:
        result = sf.find(passes, fault.generator or signature, cases=20 * cases)
        assert not result.findings, result.findings[0]
        return result.cases

    # The first call of an operator, and of Hypothesis, loads modules.
    run_hypothesis(cases_of(fault), lambda case: None if holds(fault, False, *case) else "", 0, 5)
    return {
        "hypothesis": rate(with_hypothesis),
        "bare": rate(bare),
        "shapefuzz": rate(with_shapefuzz),
    }


def answer(order: dict[str, Any]) -> object:
    name, cases = order["name"], order["cases"]
    if "signature" in order:
        return passing_rates(FAULTS[name], order["signature"], cases)
    inputs, judge = CHALLENGES.get(name) or (cases_of(FAULTS[name]), judge_of(FAULTS[name], True))
    return [run_hypothesis(inputs, judge, seed, cases) for seed in range(order["seeds"])]


def main() -> None:
    torch.set_num_threads(1)
    warnings.simplefilter("ignore")
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    print(json.dumps([answer(order) for order in json.loads(sys.argv[1])]))


if __name__ == "__main__":
    main()
