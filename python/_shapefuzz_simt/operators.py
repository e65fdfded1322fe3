"""Runs one of torch's operators on the CPU, for `cuda` tensors."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator
from typing import Any

import torch
from torch import Tensor

from _shapefuzz_simt import runtime
from _shapefuzz_simt.ordering import Ordering
from _shapefuzz_simt.stand_ins import on_cpu

_CPU = torch.device("cpu")
_HOST_TO_DEVICE = 1
#: These take some of their tensors from the CPU.
_MIXING = ("copy_", "index", "_index_put_impl_", "_ctc_loss", "_ctc_loss_backward", "_fused_")
#: Past this many elements, an operator only gives shapes in the search for index overflow.
_MOST_COMPUTED = 1 << 22


def _mapped(change: Callable[[Any], Any], value: Any) -> Any:
    if isinstance(value, list | tuple):
        return [_mapped(change, one) for one in value]
    return change(value)


def _tensors_in(value: Any) -> Iterator[Tensor]:
    if isinstance(value, list | tuple):
        for one in value:
            yield from _tensors_in(one)
    elif isinstance(value, Tensor):
        yield value


def alias(tensor: Tensor) -> Tensor:
    """A CPU tensor over the same memory."""
    storage = tensor.untyped_storage()
    address = runtime.host_address(storage.data_ptr())
    memory = torch._C._construct_storage_from_data_pointer(address, _CPU, storage.nbytes())
    view = torch.empty(0, dtype=tensor.dtype, device=_CPU)
    view.set_(memory, tensor.storage_offset(), tensor.shape, tensor.stride())
    if tensor.is_conj() or tensor.is_neg():
        torch._C._set_conj(view, tensor.is_conj())
        torch._C._set_neg(view, tensor.is_neg())
    return view


def _uploaded(result: Any, stream: int) -> Any:
    """It arrives in the stream's own time, so another stream that does not wait finds poison."""
    if not isinstance(result, Tensor):
        return result
    if result.layout != torch.strided:
        runtime.lacks("sparse tensors")
    if result.is_meta:
        return torch.empty_like(result, device="cuda")
    result = result.resolve_conj().resolve_neg()
    tensor = torch.empty_like(result, device="cuda")
    if tensor.stride() != result.stride():
        result = torch.empty_like(result).copy_(result)
    size = result.numel() * result.element_size()
    runtime.check(
        runtime.copy_later(tensor.data_ptr(), result.data_ptr(), size, _HOST_TO_DEVICE, stream)
    )
    return tensor


@contextlib.contextmanager
def _drawing_from(generator: torch.Generator | None) -> Iterator[None]:
    """The CPU's random numbers follow the seed and offset of a CUDA generator, and advance it."""
    generator = generator or torch.cuda.default_generators[0]
    offset = generator.get_offset()
    generator.set_offset(offset + 4)
    state = torch.default_generator.get_state()
    torch.default_generator.manual_seed(hash((generator.initial_seed(), offset)))
    try:
        yield
    finally:
        torch.default_generator.set_state(state)


class Operator:
    def __init__(self, name: str) -> None:
        packet, _, overload = name.partition(".")
        self._name = name
        self._operator = getattr(getattr(torch.ops.aten, packet), overload or "default")
        self._compute = on_cpu(self._operator)
        self._ordering = Ordering(self._operator)
        schema = self._operator._schema
        self._parameters = [one.name for one in schema.arguments]
        self._outs = [one.name for one in schema.arguments if one.is_out]
        owners = {
            min(one.alias_info.before_set): one.name
            for one in schema.arguments
            if one.alias_info and one.alias_info.before_set
        }
        #: For each result, the argument that it is, or None if it is new.
        self._results = [
            owners[min(one.alias_info.before_set)] if one.alias_info else None
            for one in schema.returns
        ]
        self._tensor_positions = [
            at for at, one in enumerate(schema.arguments) if isinstance(one.type, torch.TensorType)
        ]
        self._is_random = torch.Tag.nondeterministic_seeded in self._operator.tags
        self._mixes_devices = packet in _MIXING or packet.startswith(_MIXING[-1])

    def __call__(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        stream = torch._C._cuda_getCurrentRawStream(0)
        given = {**dict(zip(self._parameters, args, strict=False)), **kwargs}
        # Below autograd and autocast, which have had their turn, and unseen by any tracer.
        with (
            torch._C._AutoDispatchBelowADInplaceOrView(),
            torch._C._DisableAutocast(),
            torch._C.DisableTorchFunction(),
        ):
            tensors = ((name, one) for name in given for one in _tensors_in(given[name]))
            waits = self._ordering.makes_host_wait(given)
            runtime.begin_operator(self._name, stream, waits, self._ordering.touched(tensors))
            if runtime.is_sampled() and self._is_large(args, kwargs):
                results = self._on_meta(args, kwargs, given)
            elif self._is_random:
                with _drawing_from(given.get("generator")):
                    results = self._on_host(args, kwargs)
            else:
                results = self._on_host(args, kwargs)
            if not self._results:
                return None
            finished = [
                given[owner] if owner else _mapped(lambda one: _uploaded(one, stream), result)
                for owner, result in zip(
                    self._results, results if len(self._results) > 1 else [results], strict=True
                )
            ]
        return tuple(finished) if len(finished) > 1 else finished[0]

    def _for_numbers(self, args: tuple[Any, ...]) -> Any:
        """`x % 3` arrives at the overload for two tensors, to which Python can pass no number."""
        given = (args[at] for at in self._tensor_positions if at < len(args))
        has_number = any(isinstance(one, int | float | complex) for one in given)
        return self._operator.overloadpacket if has_number else None

    def _on_host(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        # One alias for each tensor, since some operators ask whether two arguments are the same.
        aliases: dict[int, Tensor] = {}

        def to_host(value: Any) -> Any:
            if not isinstance(value, Tensor):
                if isinstance(value, torch.Generator):
                    return None
                return _CPU if isinstance(value, torch.device) else value
            if value.is_cuda:
                if id(value) not in aliases:
                    aliases[id(value)] = alias(value)
                return aliases[id(value)]
            if value.ndim > 0 and not self._mixes_devices:
                raise RuntimeError(
                    "Expected all tensors to be on the same device, but found at least two "
                    f"devices, cuda:0 and {value.device}! (in {self._name})"
                )
            return value

        keywords = {name: _mapped(to_host, value) for name, value in kwargs.items()}
        # An alias cannot grow.
        for name in self._outs:
            keywords[name] = _mapped(torch.clone, keywords[name])
        compute = self._for_numbers(args) or self._compute
        results = compute(*_mapped(to_host, args), **keywords)
        for name in self._outs:
            for out, result in zip(
                _tensors_in(kwargs[name]), _tensors_in(keywords[name]), strict=True
            ):
                if out.shape != result.shape:
                    out.resize_(result.shape)
                    stream = torch._C._cuda_getCurrentRawStream(0)
                    runtime.begin_operator(self._name, stream, False, [])
                alias(out).copy_(result)
        return results

    def _is_large(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> bool:
        if any(one.numel() > _MOST_COMPUTED for one in _tensors_in([args, [*kwargs.values()]])):
            return True
        with contextlib.suppress(RuntimeError):
            return any(
                one.numel() > _MOST_COMPUTED for one in _tensors_in(self._shapes(args, kwargs))
            )
        return False

    def _shapes(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        def to_meta(value: Any) -> Any:
            if isinstance(value, Tensor):
                return torch.empty_strided(
                    value.shape, value.stride(), dtype=value.dtype, device="meta"
                )
            if isinstance(value, torch.Generator):
                return None
            return torch.device("meta") if isinstance(value, torch.device) else value

        keywords = {name: _mapped(to_meta, value) for name, value in kwargs.items()}
        return (self._for_numbers(args) or self._operator)(*_mapped(to_meta, args), **keywords)

    def _on_meta(self, args: tuple[Any, ...], kwargs: dict[str, Any], given: dict[str, Any]) -> Any:
        try:
            results = self._shapes(args, kwargs)
        except NotImplementedError:
            runtime.lacks(f"the shape that {self._name} gives for a tensor too large to fill")
        for name, result in zip(self._outs, _tensors_in(results), strict=False):
            given[name].resize_(result.shape)
        return results
