"""torchao's Triton kernels that need no fp8 instruction."""

import pytest
import torch
from kernel_search import search

import shapefuzz as sf

MATRICES = "a: i8[M,K]; b: i8[K,N]; M in 1..70; K in 1..140; N in 1..70"
GROUPS = "let n: lengths[G] in 0..140; G in 1..8; where sum(n) > 0; ends: offsets(n)"
#: One search of any width, and one of whole tiles, where the faults of the edge hide no others.
COLUMNS = {"compute_bound": "1..256", "max_autotune": "256..256"}


@pytest.fixture
def moe_training(monkeypatch):
    """Triton 3.9 refuses to import it, since an autotuner's key names no argument of its kernel."""
    import triton

    autotune = triton.autotune
    monkeypatch.setattr(
        triton, "autotune", lambda configs, key, **rest: autotune(configs, [], **rest)
    )


@pytest.mark.parametrize("columns", ["any", "whole_tiles"])
def test_int_scaled_matmul(columns, monkeypatch):
    from torchao.kernel import int_scaled_matmul, intmm, intmm_triton

    def kernel(a, b, scales, tuned):
        # As with TORCHAO_AUTOTUNER_ENABLE=1. torchao's own autotuner would time 960 configurations.
        monkeypatch.setattr(intmm, "AUTOTUNER_ENABLE", True)
        monkeypatch.setattr(intmm_triton, "get_best_config_fn", lambda *args: args[2][tuned])
        return int_scaled_matmul(a, b, scales)

    search(
        kernel,
        f"{MATRICES}; scales: f32[M|1,1] contiguous; tuned: 0|3|16"
        + "; where N % 32 == 0" * (columns == "whole_tiles"),
        lambda a, b, scales, tuned: a.double() @ b.double() * scales,
    )


def test_int_scaled_matmul_on_the_cpu():
    from torchao.kernel import int_scaled_matmul

    sf.check(
        int_scaled_matmul,
        f"{MATRICES}; scales: f32|f16|bf16[M|1,1] in 0..0.01 contiguous",
        ref=lambda a, b, scales: (a.double() @ b.double() * scales).to(scales.dtype),
        cases=200,
    )


def test_scaled_int8_mm_of_large_matrices():
    from torchao.prototype.quantized_training.int8_mm import scaled_int8_mm

    def kernel(a, b, rows, columns):
        sf.use_config(7)
        return scaled_int8_mm(a, b, rows, columns)

    signature = """a: i8[M,K]; b: i8[K,N]; rows: bf16[M] contiguous; columns: bf16[N] contiguous;
        M in 2..262144; K in 1..4096; N in 1..262144"""
    sf.check(kernel, signature, props=[sf.no_index_overflow()], device="simt", cases=16)


@pytest.mark.parametrize("tuning", COLUMNS)
def test_mixed_mm(tuning):
    from torchao.prototype.hqq import pack_2xint4, triton_mixed_mm

    def kernel(a, b, scales, zeros, size):
        return triton_mixed_mm(a, pack_2xint4(b), scales, zeros, size, kernel_type=tuning)

    def reference(a, b, scales, zeros, size):
        return a @ ((b - zeros.repeat_interleave(size, 0)) * scales.repeat_interleave(size, 0))

    signature = f"""a: f16[M,G*S] in -1..1; b: u8[G*S,N] in 0..15; scales: f16[G,N] in 0..1;
        zeros: f16[G,N] in 0..15; S: 32|64|128; M in 1..40; G in 1..4; N in {COLUMNS[tuning]}"""
    search(kernel, signature, reference, rtol=1e-2, atol=0.5, cases=8)


def test_swizzle_of_row_groups(moe_training):
    from torchao.prototype.moe_training.kernels.mxfp8 import quant

    search(
        lambda ends, x: quant.triton_mx_block_rearrange_2d_M_groups(x, ends[1:].clone()),
        f"{GROUPS}; x: u8[sum(n),4*C]; C in 1..4",
        lambda ends, x: quant.torch_to_blocked_2d_M_groups(x, ends[1:])[0],
    )


def test_swizzle_of_experts(moe_training):
    from torchao.prototype.moe_training.kernels.mxfp8 import quant

    search(
        quant.triton_mx_block_rearrange_per_group_3d,
        "x: u8[E,R,C]; E in 1..4; R in 1..300; C in 1..20",
        quant.torch_to_blocked_per_group_3d,
        cases=8,
    )


def test_gradient_of_token_permutation(moe_training):
    from torchao.prototype.moe_training.ep.permute import permute_mxfp8_fwd_hp_bwd
    from torchao.prototype.mx_formats.mx_tensor import MXTensor

    def gradient(counts, incoming, with_kernel):
        tokens = incoming.new_zeros(int(counts.sum()), incoming.shape[1])
        tokens = MXTensor.to_mx(tokens, torch.float8_e4m3fn, 32).requires_grad_()
        _, permuted, order, *_ = permute_mxfp8_fwd_hp_bwd(
            tokens, counts, 1, len(counts), use_triton_for_bwd=with_kernel
        )
        return torch.autograd.grad(permuted, tokens, incoming[: len(order)])[0]

    def reference(counts, incoming, with_kernel):
        sizes = [max(-(count // -32), 1) * 32 for count in counts.tolist()]
        groups = incoming[: sum(sizes)].split(sizes)
        return torch.cat([group[:count] for group, count in zip(groups, counts, strict=True)])

    signature = """counts: i32[G] in 1..32 contiguous; incoming: bf16[64*G,32*C]; with_kernel: bool;
        G in 1..3; C in 1..3"""
    search(gradient, signature, reference, cases=12)
