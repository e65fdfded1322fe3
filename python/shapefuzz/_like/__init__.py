"""Infers a signature and its checks from an example call, or from annotations.

Start at inference.py, which reads as the phases. `tree` and `model` hold what is known, `probes`
calls the function in another process, `failures` tells a refusal from a fault, and `plan` makes
the search.
"""
