"""flash-linear-attention's layers: norms, activations, rotary, convolutions and losses."""

import pytest
import torch
import torch.nn.functional as F
from kernel_search import PACKED, search, spans

ROWS = "x: F[B,D] grad; F in f32|bf16; B in 1..70; D in 1..600"


def normalized(x, rms, eps=1e-5):
    x = x if rms else x - x.mean(-1, keepdim=True)
    return x * (x.square().mean(-1, keepdim=True) + eps).rsqrt()


def test_group_norm():
    from fla.modules.norm.layernorm import group_norm

    def reference(x, weight, bias, residual, groups, rms):
        x = x if residual is None else x + residual
        y = normalized(x.unflatten(1, (groups, -1)), rms).flatten(1) * weight
        return y if bias is None else y + bias, x

    search(
        lambda x, weight, bias, residual, groups, rms: group_norm(
            x, weight, bias, residual, prenorm=True, is_rms_norm=rms, num_groups=groups
        ),
        """x: f32[B,G*D] grad; weight: f32[G*D] grad; bias: optional[f32[G*D] grad];
        residual: optional[f32[B,G*D] grad]; G: int in 1..3; rms: bool; B in 1..70; D in 1..600""",
        reference,
        cases=8,
    )


def test_gated_norm():
    from fla.modules.norm.fused_norm_gate import rms_norm_gated

    gates = {"swish": F.silu, "sigmoid": torch.sigmoid}
    search(
        lambda x, g, weight, gate: rms_norm_gated(x, g, weight, None, gate, eps=1e-5),
        f'{ROWS}; g: F[B,D] grad; weight: F[D] grad; gate: "swish"|"sigmoid"',
        lambda x, g, weight, gate: normalized(x, True) * weight * gates[gate](g),
        cases=8,
    )


ACTIVATIONS = {
    "sigmoid": torch.sigmoid,
    "swiglu": lambda x, y: F.silu(x) * y,
}


@pytest.mark.parametrize("name", ACTIVATIONS)
def test_activation(name):
    from fla.modules import activations

    signature = ROWS + "; y: F[B,D] grad" * name.endswith("glu")
    search(getattr(activations, name), signature, ACTIVATIONS[name], cases=8)


def test_rotary():
    from fla.modules.rotary.ops import rotary_embedding, rotary_embedding_ref

    def kernel(x, skip, angles, interleaved, inplace):
        x = x.clone(memory_format=torch.contiguous_format)
        return 2 * skip + rotary_embedding(x, angles.cos(), angles.sin(), interleaved, inplace)

    def reference(x, skip, angles, interleaved, inplace):
        return rotary_embedding_ref(x, angles.cos(), angles.sin(), interleaved) + 2 * skip

    search(
        kernel,
        """x: f32[B,T,H,D] grad; skip: f32[B,T,H,D] grad; angles: f32[T,R]; interleaved: bool;
        inplace: bool; where 2*R <= D; B in 1..3; T in 1..70; H in 1..3; D in 2..256""",
        reference,
    )


def test_rotary_packed():
    from fla.modules import RotaryEmbedding

    def kernel(cu, x, spare):
        longest = int(cu.diff().max())
        rotary = RotaryEmbedding(x.shape[-1], device=x.device)
        return rotary(x, x, cu_seqlens=cu, max_seqlen=None if spare is None else longest + spare)[0]

    def reference(cu, x, spare):
        half = x.shape[-1] // 2
        positions = torch.cat([torch.arange(length) for length in cu.diff().tolist()])
        angles = positions[:, None, None] * 1e4 ** -(torch.arange(half).double() / half)
        turned = torch.complex(*x.chunk(2, -1)) * (1j * angles).exp()
        return torch.cat([turned.real, turned.imag], -1)

    signature = f"{PACKED}; x: f32[1,sum(n),H,2*R]; spare: None|0|200; H in 1..3; R in 1..128"
    search(kernel, signature, reference, rtol=1e-4, atol=1e-4)


def test_token_shift():
    from fla.modules.token_shift import token_shift
    from fla.modules.token_shift.naive import naive_token_shift

    search(
        lambda cu, x, cache: token_shift(x, cu, cache, True),
        f"{PACKED}; x: f32[1,sum(n),D] grad; cache: optional[f32[N,D] grad]; D in 1..300",
        lambda cu, x, cache: naive_token_shift(x, cu, cache, True),
    )


def convolved(cu, x, weight, bias, state, activation):
    width = weight.shape[1]
    state = x.new_zeros(len(cu) - 1, *weight.shape) if state is None else state
    rows = [torch.cat([state[i], x[0, span].T], 1) for i, span in enumerate(spans(cu))]
    y = torch.cat([(row.unfold(1, width, 1)[:, 1:] * weight[:, None]).sum(2) for row in rows], 1).T
    y = y if bias is None else y + bias
    return (F.silu(y) if activation else y)[None], torch.stack([row[:, -width:] for row in rows])


def test_convolution():
    from fla.modules.causal_conv1d import causal_conv1d

    search(
        lambda cu, x, weight, bias, state, activation: causal_conv1d(
            x, weight, bias, None, state, True, activation, cu_seqlens=cu
        ),
        f"""{PACKED}; x: f32[1,sum(n),D] grad; weight: f32[D,W] grad; bias: optional[f32[D] grad];
        state: optional[f32[N,D,W] grad]; activation: None|"silu"; D in 1..140; W in 1..5""",
        convolved,
    )


def test_convolution_step():
    from fla.modules.causal_conv1d import causal_conv1d_update

    def reference(x, cache, weight):
        cache = torch.cat([cache[..., 1:], x[..., None]], 2)
        return (cache * weight).sum(2), cache

    search(
        lambda x, cache, weight: causal_conv1d_update(x, cache, weight=weight),
        "x: f32[N,D]; cache: f32[N,D,W]; weight: f32[D,W]; N in 1..3; D in 1..300; W in 1..8",
        reference,
        overwrites=True,
    )


def test_short_convolution():
    from fla.modules import ShortConvolution

    def kernel(x, weight, mask):
        layer = ShortConvolution(*weight.shape, activation=None, device=x.device)
        layer.weight.data = weight[:, None]
        return layer(x, mask=mask)[0].detach()

    def reference(x, weight, mask):
        x = x if mask is None else x * mask[..., None]
        x = F.pad(x.mT, (weight.shape[1] - 1, 0))
        return F.conv1d(x, weight[:, None], groups=len(weight)).mT

    signature = """x: f32[B,T,D]; weight: f32[D,W]; mask: optional[bool[B,T]];
        B in 1..3; T in 1..140; D in 1..140; W in 1..5"""
    search(kernel, signature, reference)


def test_cross_entropy():
    from fla.modules.fused_cross_entropy import FusedCrossEntropyLoss

    search(
        lambda x, target, smoothing: FusedCrossEntropyLoss(-100, "none", smoothing)(x, target),
        f"{ROWS}; target: i64[B] in 0..<D or -100; smoothing: 0.0|0.1",
        lambda x, target, smoothing: F.cross_entropy(
            x, target, reduction="none", label_smoothing=smoothing
        ),
        cases=8,
    )


def test_linear_cross_entropy():
    from fla.modules import FusedLinearCrossEntropyLoss

    search(
        FusedLinearCrossEntropyLoss(reduction="sum").forward,
        """x: f32[B,D] in -1..1 grad; target: i64[B] in 0..<V or -100; weight: f32[V,D] grad;
        bias: optional[f32[V] grad]; B in 1..20; D in 1..40; V in 1..300""",
        lambda x, target, weight, bias: F.cross_entropy(
            F.linear(x, weight, bias), target, reduction="sum"
        ),
        cases=32,
    )


def test_kl_divergence():
    from fla.modules import FusedKLDivLoss

    def reference(x, target_x, weight, target_weight):
        student, teacher = (x @ weight.T).log_softmax(1), (target_x @ target_weight.T).softmax(1)
        return F.kl_div(student, teacher, reduction="batchmean")

    search(
        FusedKLDivLoss().forward,
        """x: f32[B,D] in -1..1 grad; target_x: f32[B,D] in -1..1; weight: f32[V,D] grad;
        target_weight: f32[V,D]; B in 1..20; D in 1..40; V in 1..300""",
        reference,
        cases=8,
    )
