"""Compiles and times the functions of plain.py for `bench kernels --compiled`: see compiled.h.

Standard input is a socket. Each message on it is a length, and then a tuple from `torch.save`.
"""

import copy
import io
import socket
import struct
import sys
import time
import traceback

import torch
import torch._inductor.config
from plain import FORMS, adam, adam_in_groups

DEVICE, THREADS = sys.argv[1], int(sys.argv[2])
LENGTH = struct.Struct("I")
# CUDA graphs save launches, and cost a copy of each input.
MODES = ["default", "reduce-overhead"] if DEVICE == "cuda" else ["default"]

fastest_forms = []


def seconds_on_cpu(work, calls):
    start = time.perf_counter()
    for _ in range(calls):
        work()
    return time.perf_counter() - start


def seconds_on_gpu(work, calls):
    """As call_time.h times the whole call."""
    filler = torch.zeros(128 << 20, device=DEVICE)
    seconds = 0.0
    for _ in range(calls):
        filler.sum()
        torch.cuda.synchronize()
        start = time.perf_counter()
        work()
        torch.cuda.synchronize()
        seconds += time.perf_counter() - start
    return seconds


def seconds_of(work, calls):
    # A second compilation must not pass for the work.
    with torch.compiler.set_stance("fail_on_recompile"):
        work()
        return (seconds_on_gpu if DEVICE == "cuda" else seconds_on_cpu)(work, calls)


def compile_form(form, mode, arguments):
    """The call, and the results of its first run. It has its own copy of the arguments to write."""
    own = copy.deepcopy(arguments)
    # Dynamo keeps its compilations with the code, and would try other workloads' guards first.
    apart = type(form)(form.__code__.replace(), form.__globals__)
    compiled = torch.compile(apart, dynamic=False, mode=mode)
    calls = adam_in_groups(*own) if form is adam else [own]

    def work():
        for call in calls:
            results = compiled(*call)
        return results

    results = tuple(result.to("cpu", copy=True) for result in work() or own[0])
    # A CUDA graph is recorded in the second call.
    work()
    return work, results


def compile_forms(name, arguments):
    forms = [compile_form(form, mode, arguments) for form in FORMS[name] for mode in MODES]
    works, results = zip(*forms, strict=True)
    fastest_forms.append(min(works, key=lambda work: min(seconds_of(work, 1) for _ in range(9))))
    return len(fastest_forms) - 1, results


def time_calls(number, calls):
    return (seconds_of(fastest_forms[number], calls),)


def answer(request):
    verb, *words = torch.load(io.BytesIO(request))
    try:
        return "", {"compile": compile_forms, "time": time_calls}[verb](*words)
    except Exception as error:
        traceback.print_exc()
        return f"{type(error).__name__}: {error}".splitlines()[0], ()


def main():
    torch.set_num_threads(THREADS)
    torch.set_grad_enabled(False)
    # Inductor's test for SIMD calls Sleef, fails to link beside conda's LibTorch, and silently
    # leaves all loops scalar. These functions need no Sleef.
    torch._inductor.config.cpp.vec_isa_ok = True
    with socket.socket(fileno=0).makefile("rwb") as stream:
        while header := stream.read(LENGTH.size):
            reply = io.BytesIO()
            torch.save(answer(stream.read(*LENGTH.unpack(header))), reply)
            stream.write(LENGTH.pack(reply.tell()))
            stream.write(reply.getbuffer())
            stream.flush()


if __name__ == "__main__":
    main()
