"""Triton kernels that others wrote. liger/ and inductor.py each have `SUBJECTS`.

Triton compiles a kernel again for each dtype and block size, so the dims that choose a block size
take only a few awkward values. About 10 cases then cover a subject.
"""
