"""What the CPU runs for an operator that it lacks, or has for fewer arguments than CUDA."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from _shapefuzz_simt import runtime

Function = Callable[..., Any]
_NARROW = (torch.float16, torch.bfloat16)
aten = torch.ops.aten


def _softmax(operator: Function, x: Tensor, dim: int, half_to_float: bool) -> Any:
    return operator(x.float() if half_to_float else x, dim, False)


def _softmax_backward(
    operator: Function, gradient: Tensor, output: Tensor, dim: int, dtype: torch.dtype
) -> Any:
    return operator(gradient, output, dim, gradient.dtype).to(dtype)


def _gates(of_input: Tensor, of_hidden: Tensor, *biases: Tensor | None) -> list[Tensor]:
    pairs = zip((of_input, of_hidden), (*biases, None, None), strict=False)
    return [gates if bias is None else gates + bias for gates, bias in pairs]


def _lstm_cell(_: Function, of_input: Tensor, of_hidden: Tensor, cell: Tensor, *biases: Any) -> Any:
    entry, forget, fresh, out = torch.add(*_gates(of_input, of_hidden, *biases)).chunk(4, 1)
    gates = [entry.sigmoid(), forget.sigmoid(), fresh.tanh(), out.sigmoid()]
    cell = gates[1] * cell + gates[0] * gates[2]
    return gates[3] * cell.tanh(), cell, torch.cat(gates, 1)


def _lstm_cell_backward(
    _: Function,
    of_hidden: Tensor | None,
    of_cell: Tensor | None,
    old: Tensor,
    new: Tensor,
    gates: Tensor,
    has_bias: bool,
) -> Any:
    entry, forget, fresh, out = gates.chunk(4, 1)
    of_hidden = torch.zeros_like(new) if of_hidden is None else of_hidden
    total = of_hidden * out * (1 - new.tanh() ** 2) + (0 if of_cell is None else of_cell)
    parts = [total * fresh * entry * (1 - entry), total * old * forget * (1 - forget)]
    parts += [total * entry * (1 - fresh**2), of_hidden * new.tanh() * out * (1 - out)]
    of_gates = torch.cat(parts, 1)
    return of_gates, total * forget, of_gates.sum(0) if has_bias else None


def _gru_cell(_: Function, of_input: Tensor, of_hidden: Tensor, state: Tensor, *biases: Any) -> Any:
    inputs, hidden = (gates.chunk(3, 1) for gates in _gates(of_input, of_hidden, *biases))
    reset, keep = (inputs[0] + hidden[0]).sigmoid(), (inputs[1] + hidden[1]).sigmoid()
    fresh = (inputs[2] + reset * hidden[2]).tanh()
    return fresh + keep * (state - fresh), torch.cat([reset, keep, fresh, state, hidden[2]], 1)


def _gru_cell_backward(_: Function, gradient: Tensor, saved: Tensor, has_bias: bool) -> Any:
    reset, keep, fresh, state, hidden = saved.chunk(5, 1)
    of_fresh = gradient * (1 - keep) * (1 - fresh**2)
    both = [of_fresh * hidden * reset * (1 - reset), gradient * (state - fresh) * keep * (1 - keep)]
    sides = torch.cat([*both, of_fresh], 1), torch.cat([*both, of_fresh * reset], 1)
    return *sides, gradient * keep, *(side.sum(0) if has_bias else None for side in sides)


def _with_result_type(operator: Function, *args: Any, **kwargs: Any) -> Any:
    """For `mm(a, b, out_dtype)` and its like."""
    *tensors, dtype = args
    return operator.overloadpacket(*(one.to(dtype) for one in tensors), **kwargs)  # type: ignore[attr-defined]


_STAND_INS: dict[str, Function] = {
    "_softmax": _softmax,
    "_log_softmax": _softmax,
    "_softmax_backward_data": _softmax_backward,
    "_log_softmax_backward_data": _softmax_backward,
    "_thnn_fused_lstm_cell": _lstm_cell,
    "_thnn_fused_lstm_cell_backward_impl": _lstm_cell_backward,
    "_thnn_fused_gru_cell": _gru_cell,
    "_thnn_fused_gru_cell_backward": _gru_cell_backward,
    **{f"{name}.dtype": _with_result_type for name in ("mm", "bmm", "addmm", "baddbmm")},
}


def _has_cpu_kernel(operator: Any) -> bool:
    keys = ("CPU", "CompositeExplicitAutograd", "CompositeImplicitAutograd")
    return any(torch._C._dispatch_has_kernel_for_dispatch_key(operator.name(), key) for key in keys)


def _in_float32(operator: Any, *args: Any, **kwargs: Any) -> Any:
    narrow = [one.dtype for one in args if isinstance(one, Tensor) and one.dtype in _NARROW]
    if not narrow or operator._schema.is_mutable:
        return None
    wide = [
        one.float() if isinstance(one, Tensor) and one.dtype in _NARROW else one for one in args
    ]
    return torch.utils._pytree.tree_map_only(
        Tensor,
        lambda one: one.to(narrow[0]) if one.dtype == torch.float32 else one,
        operator(*wide, **kwargs),
    )


def _own_kernel(operator: Any, *args: Any, **kwargs: Any) -> Any:
    try:
        return operator(*args, **kwargs)
    except RuntimeError as error:
        # CUDA has more kernels for these.
        dtype = str(error).partition("not implemented for '")[2].removesuffix("'")
        if dtype.startswith(("ComplexHalf", "Float8")):
            runtime.lacks(f"{operator.name()} in {dtype}")
        if dtype not in ("Half", "BFloat16"):
            raise
        result = _in_float32(operator, *args, **kwargs)
        return runtime.lacks(f"{operator.name()} in 16 bits") if result is None else result


def on_cpu(operator: Any) -> Function:
    name = operator.name().removeprefix("aten::")
    if name in _STAND_INS:
        return functools.partial(_STAND_INS[name], operator)
    if _has_cpu_kernel(operator):
        return functools.partial(_own_kernel, operator)
    from torch._decomp import decomposition_table

    found: Function | None = decomposition_table.get(operator)
    return found or (lambda *_, **__: runtime.lacks(f"torch's {name}, which the CPU does not have"))
