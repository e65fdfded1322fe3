"""The parts from which subjects.py builds its kernels, their rewrites and their errors."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import torch
import torch.nn.functional as F
from torch import Tensor

Fn = Callable[..., Tensor]
EPS = 1e-5
NORM_EPS = 1e-4  # torch's defaults for cosine and distance are not normal float16 numbers
LOG2E = math.log2(math.e)
LR, BETA1, BETA2, STEP = 1e-2, 0.9, 0.999, 100


@dataclass(frozen=True)
class Subject:
    name: str
    signature: str
    reference: Fn
    others: dict[str, Fn]
    errors: dict[str, Fn]


def wide(x: Tensor) -> Tensor:
    return x.float() if x.dtype in (torch.float16, torch.bfloat16) else x


def fused(fn: Fn) -> Fn:
    """Work in at least float32 and round once, as a fused kernel does."""
    return lambda *args: fn(*map(wide, args)).to(args[0].dtype)


def pick(x: Tensor, full: float, f16: float, bf16: float) -> float:
    """Size a mistake by dtype, so that rounding does not swallow it."""
    return {torch.float16: f16, torch.bfloat16: bf16}.get(x.dtype, full)


def tiled_sum(x: Tensor, tile: int = 16) -> Tensor:
    return F.pad(wide(x), (0, -x.shape[-1] % tile)).unflatten(-1, (-1, tile)).sum(-1).sum(-1)


def truncate(x: Tensor, bits: float) -> Tensor:
    """Keep the leading significant bits, as a careless narrowing cast does."""
    mantissa, exponent = torch.frexp(x.double())
    return torch.ldexp((mantissa * 2**bits).trunc() / 2**bits, exponent).to(x.dtype)


def with_last(x: Tensor, value: Tensor | float) -> Tensor:
    out = x.clone(memory_format=torch.contiguous_format)
    out.view(-1)[-1] = value
    return out


def ragged(n: int) -> bool:
    return n > 8 and n % 8 != 0


def tail(fn: Fn, bug: str, when: Callable[[int], bool] = lambda n: True) -> Fn:
    """Spoil the last output, if `when` holds of the first argument's last size."""

    def run(*args: Tensor) -> Tensor:
        out = fn(*args)
        if not when(args[0].shape[-1]):
            return out
        if bug == "zero":
            return with_last(out, 0.0)
        if bug == "stale":  # an in-place kernel never overwrote its input
            return with_last(out, args[0].flatten()[-1])
        if bug == "neighbour":
            return with_last(out, out.flatten()[-min(2, out.numel())])
        assert bug == "term"  # the last load was masked off
        return with_last(out, fn(with_last(args[0], 0.0), *args[1:]).flatten()[-1])

    return run


def subject(
    name: str, signature: str, reference: Fn, others: dict[str, Fn], element: tuple, **third: Fn
) -> Subject:
    def relative(*args: Tensor) -> Tensor:
        out = reference(*args)
        return (out.double() * (1 + pick(out, 1e-4, 8 * 2**-10, 8 * 2**-7))).to(out.dtype)

    errors = {"relative": relative, "element": tail(reference, *element), **third}
    return Subject(name, signature, reference, others, errors)


def online(x: Tensor) -> tuple[Tensor, Tensor]:
    """Running maximum and rescaled sum of exponentials."""
    top, total = x[..., :1], torch.zeros_like(x[..., :1])
    for part in x.split(32, -1):
        new = torch.maximum(top, part.amax(-1, keepdim=True))
        top, total = new, total * (top - new).exp() + (part - new).exp().sum(-1, keepdim=True)
    return top, total


def welford(x: Tensor) -> tuple[Tensor, Tensor]:
    """Mean and sum of squared deviations, merged tile by tile."""
    n, mean, m2 = 0, torch.zeros_like(x[..., :1]), torch.zeros_like(x[..., :1])
    for part in x.split(32, -1):
        k, centre = part.shape[-1], part.mean(-1, keepdim=True)
        delta = centre - mean
        m2 = m2 + (part - centre).square().sum(-1, keepdim=True) + delta**2 * (n * k / (n + k))
        n, mean = n + k, mean + delta * (k / (n + k))
    return mean, m2


def softmax_online(x: Tensor) -> Tensor:
    top, total = online(x)
    return (x - top).exp() * total.reciprocal()


def softmax_unfused(x: Tensor) -> Tensor:
    e = (x - x.amax(-1, keepdim=True)).exp()
    return (e / tiled_sum(e)[..., None]).to(x.dtype)


def rough_exp(x: Tensor) -> Tensor:
    return torch.exp2(wide(x) * pick(x, 1.4427, 1.44, 1.43))


def softmax_rough(x: Tensor) -> Tensor:
    return F.normalize(rough_exp(x), p=1, dim=-1).to(x.dtype)  # the range cannot overflow


def entropy_online(x: Tensor, y: Tensor) -> Tensor:
    top, total = online(x)
    return (top - x.gather(1, y[:, None]) + total.log())[:, 0]


def standardise(x: Tensor) -> Tensor:
    mean, m2 = welford(x)
    return (x - mean) * (m2 / x.shape[-1] + EPS).rsqrt()


def layer_norm_unfused(x: Tensor, w: Tensor, b: Tensor) -> Tensor:
    d = wide(x) - wide(x).mean(-1, keepdim=True)
    return (d / (d.square().mean(-1, keepdim=True) + EPS).sqrt()).to(x.dtype) * w + b


def mean_square(x: Tensor) -> Tensor:
    return tiled_sum(wide(x).square())[..., None] / x.shape[-1]


def group_norm_welford(x: Tensor, w: Tensor, b: Tensor) -> Tensor:
    return standardise(x.reshape(len(x), 2, -1)).reshape(x.shape) * w[:, None] + b[:, None]


def group_norm_folded(x: Tensor, w: Tensor, b: Tensor) -> Tensor:
    """One multiply-add per element, with the mean folded into the shift."""
    groups = x.unflatten(1, (2, -1))
    var, mean = torch.var_mean(groups, (2, 3), correction=0, keepdim=True)
    scale = w.reshape(2, -1, 1) * (var + EPS).rsqrt()
    return (groups * scale + (b.reshape(2, -1, 1) - mean * scale)).flatten(1, 2)


def variance_shifted(x: Tensor) -> Tensor:
    d, n = x - x[:, :1], x.shape[-1]  # the shift keeps one pass safe on constant rows
    return (tiled_sum(d * d) - tiled_sum(d) ** 2 / n).clamp_min(0) / (n - 1)


def linear_split(x: Tensor, w: Tensor, b: Tensor) -> Tensor:
    return sum((p @ q.T for p, q in zip(x.split(16, 1), w.split(16, 1), strict=True)), b)


def attention_flash(q: Tensor, k: Tensor, v: Tensor) -> Tensor:
    q = q * (LOG2E / math.sqrt(q.shape[-1]))
    top, total, acc = torch.full_like(q[..., :1], -math.inf), 0.0, 0.0
    for keys, values in zip(k.split(8, 1), v.split(8, 1), strict=True):
        scores = q @ keys.mT
        new = torch.maximum(top, scores.amax(-1, keepdim=True))
        p, decay = (scores - new).exp2(), (top - new).exp2()
        top, total, acc = new, total * decay + p.sum(-1, keepdim=True), acc * decay + p @ values
    return acc / total


def attention_unfused(q: Tensor, k: Tensor, v: Tensor) -> Tensor:
    p = (wide(q) @ wide(k).mT / math.sqrt(q.shape[-1])).softmax(-1)
    return p.to(v.dtype) @ v  # tensor cores take the probabilities in the input's dtype


def conv_unfold(x: Tensor, k: Tensor) -> Tensor:
    return (k.flatten(1) @ F.unfold(x, 3, padding=1)).unflatten(-1, x.shape[2:])


def conv_taps(x: Tensor, k: Tensor) -> Tensor:
    padded, (h, w) = F.pad(x, (1, 1, 1, 1)), x.shape[2:]
    return sum(
        torch.einsum("bchw,oc->bohw", padded[..., i : i + h, j : j + w], k[..., i, j])
        for i in range(3)
        for j in range(3)
    )


def gated(fn: Fn) -> Fn:
    return lambda x: fn(*x.chunk(2, -1)).to(x.dtype)


def rotary(x: Tensor, angle: Tensor) -> Tensor:
    a, b = x.chunk(2, -1)
    cos, sin = angle.cos(), angle.sin()
    return torch.cat((a * cos - b * sin, b * cos + a * sin), -1)


def rotary_complex(x: Tensor, angle: Tensor) -> Tensor:
    z = torch.complex(*x.chunk(2, -1)) * torch.polar(torch.ones_like(angle), angle)
    return torch.cat((z.real, z.imag), -1)


def rotary_unfused(x: Tensor, angle: Tensor) -> Tensor:
    (a, b), both = x.chunk(2, -1), angle.repeat(1, 2)
    return torch.addcmul(x * both.cos(), torch.cat((-b, a), -1), both.sin())


def rotary_rough(x: Tensor, angle: Tensor) -> Tensor:
    return rotary(wide(x), wide(angle) % (2 * pick(x, 3.1416, 3.141, 3.14))).to(x.dtype)


def scan_doubling(x: Tensor) -> Tensor:
    for level in range((x.shape[-1] - 1).bit_length()):
        x = x + F.pad(x[:, : -(2**level)], (2**level, 0))
    return x


def scan_blocked(x: Tensor, store: Fn = lambda carry: carry) -> Tensor:
    local = F.pad(wide(x), (0, -x.shape[-1] % 16)).unflatten(-1, (-1, 16)).cumsum(-1)
    carry = store(F.pad(local[..., -1].cumsum(-1), (1, 0))[:, :-1])
    return (local + carry[..., None]).flatten(1)[:, : x.shape[-1]].to(x.dtype)


def cosine_one_pass(x: Tensor, y: Tensor) -> Tensor:
    rx, ry = (tiled_sum(t * t).clamp_min(NORM_EPS**2).rsqrt() for t in (x, y))
    return tiled_sum(x * y) * rx * ry


def cosine_unfused(x: Tensor, y: Tensor) -> Tensor:
    a, b = (F.normalize(wide(t), dim=-1, eps=NORM_EPS).to(t.dtype) for t in (x, y))
    return tiled_sum(a * b).to(x.dtype)


def distance_scaled(x: Tensor, y: Tensor) -> Tensor:
    d = wide(x - y) + NORM_EPS
    top = d.abs().amax(-1).clamp_min(1e-30)  # as BLAS does, so that squares cannot overflow
    return (top * (d / top[:, None]).square().sum(-1).sqrt()).to(x.dtype)


def adam(p: Tensor, g: Tensor, m: Tensor, v: Tensor, eps: float = EPS) -> Tensor:
    m = (BETA1 * m + (1 - BETA1) * g) / (1 - BETA1**STEP)
    v = (BETA2 * v + (1 - BETA2) * g * g) / (1 - BETA2**STEP)
    return p - LR * m / (v.sqrt() + eps)


def adam_step(g: Tensor, m: Tensor, v: Tensor) -> Tensor:
    """Both bias corrections folded into scalars."""
    root = math.sqrt(1 - BETA2**STEP)
    denominator = v.lerp(g * g, 1 - BETA2).sqrt() + EPS * root
    return m.lerp(g, 1 - BETA1) * denominator.reciprocal() * (LR * root / (1 - BETA1**STEP))


def dice(p: Tensor, t: Tensor, eps: float = EPS) -> Tensor:
    return (2 * (p * t).sum(-1) + eps) / (p.sum(-1) + t.sum(-1) + eps)


def dice_counts(p: Tensor, t: Tensor) -> Tensor:
    hits = 2 * tiled_sum(p * t) + EPS
    return hits / (hits + tiled_sum(p * (1 - t)) + tiled_sum((1 - p) * t))


def lerp_fixed(a: Tensor, b: Tensor, w: Tensor) -> Tensor:
    steps = pick(a, 2**12, 2**8, 2**5)  # texture units hold the weight in fixed point
    return torch.lerp(a, b, (w * steps).floor() / steps)
