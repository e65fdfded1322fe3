"""Runs a command of Python's in a fork, which spares each the import of torch."""

import multiprocessing
import os
import sys
import tempfile
from types import SimpleNamespace

import pytest

import pytest_shapefuzz
from shapefuzz import __main__, _given


def in_fork(main, words):
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as err:

        def child():
            os.dup2(out.fileno(), 1)
            os.dup2(err.fileno(), 2)
            sys.stdout, sys.stderr = sys.__stdout__, sys.__stderr__
            sys.modules.pop("conftest", None)
            pytest_shapefuzz.current_item = None
            _given.declared.clear()
            sys.exit(int(main(list(map(str, words)))))

        process = multiprocessing.get_context("fork").Process(target=child)
        process.start()
        process.join()
        out.seek(0)
        err.seek(0)
        return SimpleNamespace(returncode=process.exitcode, stdout=out.read(), stderr=err.read())


def shapefuzz(*words):
    return in_fork(__main__.main, words)


def run_pytest(*words):
    return in_fork(pytest.main, words)
