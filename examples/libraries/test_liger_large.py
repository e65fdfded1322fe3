"""Liger-Kernel's forward passes on tensors of billions of elements, which fit a large GPU."""

import pytest
from liger_search import check, functional, module

import shapefuzz as sf

TOKENS = "N in 1..4194304"
ROWS = f"x: bf16[N,4096]; {TOKENS}"


def operators():
    liger = functional()
    embedding = module("ops").LigerEmbeddingFunction.apply
    return {
        "rms_norm": lambda x, w: liger.liger_rms_norm(x, w, 1e-6),
        "layer_norm": lambda x, w: liger.liger_layer_norm(x, w, w, 1e-6),
        "group_norm": lambda x, w: liger.liger_group_norm(x, w, w, 128, 32, 1e-6),
        "softmax": liger.liger_softmax,
        "swiglu": lambda x: liger.liger_swiglu(x, x),
        "embedding": lambda table, ids: embedding(table, ids),
        "multi_token": lambda x, w: liger.liger_multi_token_attention(x, w, padding=1),
        "neighborhood": lambda x: liger.liger_fused_neighborhood_attention(x, x, x),
        "mhc": lambda x, w, b, a: liger.liger_mhc_coeffs(x, w.requires_grad_(), b, a, a, a),
    }


SIGNATURES = {
    "rms_norm": f"{ROWS}; w: bf16[4096]",
    "layer_norm": f"{ROWS}; w: bf16[4096]",
    "group_norm": "x: bf16[B,128,16,16]; w: bf16[128]; B in 1..262144",
    "softmax": ROWS,
    "swiglu": ROWS,
    "embedding": f"table: bf16[8,D]; ids: i64[N] in 0..7; D in 4096|8192; {TOKENS}",
    "multi_token": "x: bf16[B,16,4096,4096]; w: bf16[16,16,3,3]; B in 1..32",
    "neighborhood": "x: bf16[B,16,1024,128]; B in 1..256",
    "mhc": "x: bf16[N,16,64]; w: bf16[1024,288]; b: f32[288]; a: f32[]; N in 1..1048576",
}


@pytest.mark.parametrize("name", SIGNATURES)
def test_indices(name):
    check(operators()[name], SIGNATURES[name], props=[sf.no_index_overflow()], cases=8)
