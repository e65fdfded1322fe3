"""Searches faulty functions, and their correct forms, from one example call each."""

import re

import torch
from annotated import ANNOTATED
from planted import MISTAKES
from reported import REPORTED
from searching import search
from unseen import MISTAKES as UNSEEN

import shapefuzz as sf


def _search(mistake, planted: bool, verbose: bool, fail_fast: bool):
    torch.manual_seed(0)
    function, args, kwargs = mistake.make(planted)
    example = None if args is None else sf.like(*args, **kwargs)
    return search(function, example, verbose, fail_fast=fail_fast, explain_time=0)


def _words(found) -> str:
    if not found.findings:
        return found.error or found.signature
    return f"{found.findings[0].cause}: {found.findings[0].message.splitlines()[0][:100]}"


def _run(mistakes: list, goal: float, only: str, verbose: bool) -> bool:
    mistakes = [one for one in mistakes if re.search(only, one.name)]
    found_count = alarms = 0
    for mistake in mistakes:
        correct = _search(mistake, False, verbose, fail_fast=False)
        is_alarm = bool(correct.findings or correct.error)
        faulty = _search(mistake, True, verbose, fail_fast=not is_alarm)
        # An alarm that the correct form raises too says nothing of the mistake.
        causes = {finding.cause for finding in correct.findings}
        faulty.findings = [finding for finding in faulty.findings if finding.cause not in causes]
        is_found = bool(faulty.findings)
        found_count, alarms = found_count + is_found, alarms + is_alarm
        print(
            f"{'found' if is_found else 'MISSED':<8}{mistake.name:<44}{_words(faulty)}", flush=True
        )
        if is_alarm:
            print(f"{'ALARM':<8}{'  without the mistake':<44}{_words(correct)}", flush=True)
    print(f"{found_count} of {len(mistakes)} found; {alarms} alarms on the correct forms")
    return bool(mistakes) and found_count >= goal * len(mistakes) and not alarms


def run_planted(only: str, verbose: bool) -> bool:
    return _run(MISTAKES, 0.9, only, verbose)


def run_unseen(only: str, verbose: bool) -> bool:
    return _run(UNSEEN, 0.9, only, verbose)


def run_reported(only: str, verbose: bool) -> bool:
    return _run(REPORTED, 1, only, verbose)


def run_annotated(only: str, verbose: bool) -> bool:
    return _run(ANNOTATED, 1, only, verbose)
