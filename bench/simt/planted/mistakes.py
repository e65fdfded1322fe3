"""Forty one-line mistakes to plant in the kernels of `kernels.py`, half CUDA and half Triton.

The set is model-written and model-labelled, without sight of the checks that it measures. The
labels come from reasoning about the code, not from runs on a GPU.
"""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Mistake:
    """`wrong` replaces `right`, which occurs once in `file`.

    `kind` is "mask", "tail", "stride", "barrier" (which includes atomics) or "overflow".

    `fails` takes the signature's dims as keywords. It is true if some allowed values and layout
    make the kernel go out of bounds, give a wrong result, or have a race that could change the
    result. The threads of a warp are not assumed to run in step. For an overflow, it is true if
    an offset that is used wraps.

    `smallest` is a failing shape in which no dim can be lowered, or None for an overflow.
    """

    name: str
    file: str
    right: str
    wrong: str
    kind: str
    fails: Callable[..., bool] | None
    smallest: dict[str, int] | None


MISTAKES: list[Mistake] = [
    # With one column, only the thread that overwrites the maximum uses it.
    Mistake(
        "softmax_buffer_reused_early",
        "softmax.cu",
        "__syncthreads();  // The sums reuse the buffer.",
        "",
        "barrier",
        lambda **d: d["C"] > 1,
        {"R": 1, "C": 2},
    ),
    Mistake(
        "softmax_column_stride_ignored",
        "softmax.cu",
        "out[c] = expf(in[c * col_stride] - top)",
        "out[c] = expf(in[c] - top)",
        "stride",
        lambda **d: d["C"] > 1,
        {"R": 1, "C": 2},
    ),
    # blockIdx.x is unsigned, so the product holds up to 2^32 - 1.
    Mistake(
        "softmax_unsigned_row_offset",
        "softmax.cu",
        "y + blockIdx.x * cols",
        "y + blockIdx.x * static_cast<int>(cols)",
        "overflow",
        lambda **d: (d["R"] - 1) * d["C"] >= 2**32,
        None,
    ),
    Mistake(
        "block_sum_plain_add",
        "block_sum.cu",
        "atomicAdd(total, value);",
        "*total += value;",
        "barrier",
        lambda **d: d["N"] > 128,
        {"N": 129},
    ),
    # Even an idle warp must write its zero before the first warp reads it.
    Mistake(
        "block_sum_warp_barrier",
        "block_sum.cu",
        "__syncthreads();",
        "__syncwarp();",
        "barrier",
        lambda **_: True,
        {"N": 1},
    ),
    Mistake(
        "block_sum_grid_rounded_down",
        "block_sum.cu",
        "(n + block_size - 1) / block_size",
        "n / block_size",
        "tail",
        lambda **d: d["N"] % 128 != 0,
        {"N": 1},
    ),
    Mistake(
        "block_sum_unsigned_index",
        "block_sum.cu",
        "static_cast<int64_t>(blockIdx.x) * block_size",
        "blockIdx.x * block_size",
        "overflow",
        lambda **d: d["N"] > 2**32,
        None,
    ),
    # A thread reads back its own element only on the diagonal of a tile.
    Mistake(
        "transpose_no_barrier",
        "transpose.cu",
        "__syncthreads();",
        "",
        "barrier",
        lambda **d: d["R"] > 1 or d["C"] > 1,
        {"R": 1, "C": 2},
    ),
    Mistake(
        "transpose_store_half_guarded",
        "transpose.cu",
        "out_row < cols && out_col < rows",
        "out_row < cols",
        "mask",
        lambda **d: d["R"] % 32 != 0,
        {"R": 1, "C": 1},
    ),
    Mistake(
        "transpose_input_width_in_store",
        "transpose.cu",
        "out_row * rows + out_col",
        "out_row * cols + out_col",
        "stride",
        lambda **d: d["C"] > 1 and d["R"] != d["C"],
        {"R": 1, "C": 2},
    ),
    Mistake(
        "transpose_int_target",
        "transpose.cu",
        "const int64_t target",
        "const int target",
        "overflow",
        lambda **d: d["R"] * d["C"] > 2**31,
        None,
    ),
    Mistake(
        "matmul_tiles_overwritten_early",
        "matmul.cu",
        "__syncthreads();  // The next step overwrites the tiles.",
        "",
        "barrier",
        lambda **d: d["K"] > 16,
        {"M": 1, "N": 1, "K": 17},
    ),
    Mistake(
        "matmul_partial_tile_dropped",
        "matmul.cu",
        "start < k;",
        "start + tile_size <= k;",
        "tail",
        lambda **d: d["K"] % 16 != 0,
        {"M": 1, "N": 1, "K": 1},
    ),
    # The result stays right, because the stray rows are never stored.
    Mistake(
        "matmul_load_past_last_row",
        "matmul.cu",
        "row < m && ka < k",
        "ka < k",
        "mask",
        lambda **d: d["M"] % 16 != 0,
        {"M": 1, "N": 1, "K": 1},
    ),
    # The first element never changes, so reading it late is harmless.
    Mistake(
        "scan_update_races_with_read",
        "scan.cu",
        "__syncthreads();  // The update is in place.",
        "",
        "barrier",
        lambda **d: d["L"] > 2,
        {"R": 1, "L": 3},
    ),
    Mistake(
        "scan_carry_overwritten_early",
        "scan.cu",
        "__syncthreads();  // The next chunk overwrites the total.",
        "",
        "barrier",
        lambda **d: d["L"] > 128,
        {"R": 1, "L": 129},
    ),
    Mistake(
        "histogram_plain_increment",
        "histogram.cu",
        "atomicAdd(&local[values[i]], 1);",
        "++local[values[i]];",
        "barrier",
        lambda **d: d["N"] > 1,
        {"N": 2, "B": 1},
    ),
    Mistake(
        "histogram_one_bin_per_thread",
        "histogram.cu",
        "for (int bin = tid; bin < bins; bin += block_size)",
        "if (const int bin = tid; bin < bins)",
        "tail",
        lambda **d: d["B"] > 128,
        {"N": 1, "B": 129},
    ),
    # The row must end within the two elements of a block's right halo.
    Mistake(
        "conv1d_halo_off_by_one",
        "conv1d.cu",
        "right < length",
        "right <= length",
        "mask",
        lambda **d: d["L"] >= 128 and d["L"] % 128 < 2,
        {"R": 1, "L": 128},
    ),
    Mistake(
        "conv1d_int_row_start",
        "conv1d.cu",
        "const int64_t row_start",
        "const int row_start",
        "overflow",
        lambda **d: (d["R"] - 1) * d["L"] >= 2**31,
        None,
    ),
    # With one column the result is the bias, whatever the variance.
    Mistake(
        "layer_norm_padding_in_variance",
        "layer_norm_triton.py",
        "tl.where(cols < n, x - mean, 0.0)",
        "x - mean",
        "mask",
        lambda **d: d["C"] > 1 and d["C"] % 128 != 0,
        {"R": 1, "C": 2},
    ),
    Mistake(
        "layer_norm_mean_ignores_stride",
        "layer_norm_triton.py",
        "sums += tl.load(x_ptr + cols * col_stride,",
        "sums += tl.load(x_ptr + cols,",
        "stride",
        lambda **d: d["C"] > 1,
        {"R": 1, "C": 2},
    ),
    Mistake(
        "layer_norm_int32_output_row",
        "layer_norm_triton.py",
        "y_ptr += row * n",
        "y_ptr += tl.program_id(0) * n",
        "overflow",
        lambda **d: (d["R"] - 1) * d["C"] >= 2**31,
        None,
    ),
    Mistake(
        "matmul_steps_rounded_down",
        "matmul_triton.py",
        "tl.cdiv(k, block)",
        "k // block",
        "tail",
        lambda **d: d["K"] % 32 != 0,
        {"M": 1, "N": 1, "K": 1},
    ),
    Mistake(
        "matmul_mask_not_advanced",
        "matmul_triton.py",
        "ks[:, None] < remaining",
        "ks[:, None] < k",
        "mask",
        lambda **d: d["K"] > 32 and d["K"] % 32 != 0,
        {"M": 1, "N": 1, "K": 33},
    ),
    Mistake(
        "matmul_advance_ignores_stride",
        "matmul_triton.py",
        "a_ptrs += block * a_col",
        "a_ptrs += block",
        "stride",
        lambda **d: d["K"] > 32,
        {"M": 1, "N": 1, "K": 33},
    ),
    Mistake(
        "matmul_store_masks_joined_by_or",
        "matmul_triton.py",
        "mask=(rows < m) & (cols < n)",
        "mask=(rows < m) | (cols < n)",
        "mask",
        lambda **d: d["M"] % 32 != 0 or d["N"] % 32 != 0,
        {"M": 1, "N": 1, "K": 1},
    ),
    Mistake(
        "rope_heads_assumed_dense",
        "rope_triton.py",
        "head * head_stride",
        "head * 2 * half",
        "stride",
        lambda **d: d["H"] > 1,
        {"T": 1, "H": 2, "D": 1},
    ),
    Mistake(
        "rope_table_as_wide_as_head",
        "rope_triton.py",
        "token * half + dims",
        "token * 2 * half + dims",
        "stride",
        lambda **d: d["T"] > 1,
        {"T": 2, "H": 1, "D": 1},
    ),
    Mistake(
        "rope_int32_slot",
        "rope_triton.py",
        "slot.to(tl.int64) * 2 * half",
        "slot * 2 * half",
        "overflow",
        lambda **d: (d["T"] * d["H"] - 1) * 2 * d["D"] >= 2**31,
        None,
    ),
    Mistake(
        "cross_entropy_padded_with_zero",
        "cross_entropy_triton.py",
        'other=float("-inf")',
        "other=0.0",
        "mask",
        lambda **d: d["V"] % 128 != 0,
        {"B": 1, "V": 1},
    ),
    Mistake(
        "cross_entropy_loop_ends_early",
        "cross_entropy_triton.py",
        "range(0, vocab, block)",
        "range(0, vocab - 1, block)",
        "tail",
        lambda **d: d["V"] % 128 == 1,
        {"B": 1, "V": 1},
    ),
    Mistake(
        "cross_entropy_int32_row",
        "cross_entropy_triton.py",
        "tl.program_id(0).to(tl.int64)",
        "tl.program_id(0)",
        "overflow",
        lambda **d: (d["B"] - 1) * d["V"] >= 2**31,
        None,
    ),
    # The result stays right, but an id near the end reads past the table.
    Mistake(
        "embedding_load_unmasked",
        "embedding_triton.py",
        "row * width + cols, mask=cols < width",
        "row * width + cols",
        "mask",
        lambda **d: d["D"] % 64 != 0,
        {"V": 1, "D": 1, "N": 1},
    ),
    Mistake(
        "embedding_grid_rounded_down",
        "embedding_triton.py",
        "triton.cdiv(width, BLOCK)",
        "max(1, width // BLOCK)",
        "tail",
        lambda **d: d["D"] > 64 and d["D"] % 64 != 0,
        {"V": 1, "D": 65, "N": 1},
    ),
    # It also takes an id near the end of the table.
    Mistake(
        "embedding_int32_id",
        "embedding_triton.py",
        "ids_stride).to(tl.int64)",
        "ids_stride)",
        "overflow",
        lambda **d: (d["V"] - 1) * d["D"] >= 2**31,
        None,
    ),
    Mistake(
        "column_sum_store_for_atomic",
        "column_sum_triton.py",
        "tl.atomic_add(",
        "tl.store(",
        "barrier",
        lambda **d: d["R"] > 32,
        {"R": 33, "C": 1},
    ),
    Mistake(
        "column_sum_rows_unmasked",
        "column_sum_triton.py",
        "(rows[:, None] < m) & (cols[None, :] < n)",
        "cols[None, :] < n",
        "mask",
        lambda **d: d["R"] % 32 != 0,
        {"R": 1, "C": 1},
    ),
    Mistake(
        "scatter_add_load_then_store",
        "scatter_add_triton.py",
        "tl.atomic_add(targets, values, mask=mask)",
        "tl.store(targets, tl.load(targets, mask=mask) + values, mask=mask)",
        "barrier",
        lambda **d: d["N"] > 1,
        {"V": 1, "N": 2},
    ),
    Mistake(
        "scatter_add_mask_off_by_one",
        "scatter_add_triton.py",
        "offsets < n",
        "offsets <= n",
        "mask",
        lambda **d: d["N"] % 128 != 0,
        {"V": 1, "N": 1},
    ),
]
