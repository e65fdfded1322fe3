"""Each module of `liger_kernel.ops` that launches Triton kernels on an NVIDIA GPU.

Two launch none of their own: tiled_mlp.py calls the module that it is given, and
fused_linear_scaled_cross_entropy.py uses torch or CuTe.
"""

from triton_kernels.liger import (
    activations,
    attention,
    cross_entropies,
    divergences,
    hyper_connections,
    norms,
    policies,
    products,
    rotations,
)

SUBJECTS = [
    *activations.SUBJECTS,
    *norms.SUBJECTS,
    *cross_entropies.SUBJECTS,
    *divergences.SUBJECTS,
    *policies.SUBJECTS,
    *rotations.SUBJECTS,
    *attention.SUBJECTS,
    *hyper_connections.SUBJECTS,
    *products.SUBJECTS,
]
