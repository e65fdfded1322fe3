"""The operators that test_torch_compile.py searches, each with a signature."""

import torch
from torch import fft, linalg, special
from torch.nn import functional as F

SIZES = "A in 0..5; B in 0..6; C in 1..7; H in 1..9; W in 1..9"
ANY = "f32|f64|i64|u8|bool"
MEAN = 'reduction: "mean"|"sum"|"none"'
IMAGE = "x: f32[A,C,H,W] grad; *"
WINDOW = "kernel_size: int in 1..4; stride: int in 1..4; padding: int in 0..2; ceil_mode: bool"
PAIR = f"x: f32[A,B] grad; y: f32[A,B] grad; *; {MEAN}"
CLASSES = "x: f32[A,C] grad; y: i64[A] in 0..<C"
MIXED = f"x: {ANY}[A,B]; y: {ANY}[B|1]"
ALONG = "x: f32[A,B] grad; *; dim: int in -2..1"
SCATTER = "x: f32[C,W] grad; dim: 0; index: i64[B] in 0..<C; source: f32[B,W] grad"
PRODUCT = "*; beta: 1|0|-2; alpha: 1|0|3"
SCALE = "scale_factor: 1.0|0.4|0.7|1.1|1.5|2.0|2.05|3.0"
REAL = "x: f32[B] in any"

#: By name: an operator and its signature. What eager mode refuses is discarded.
OPERATORS = {
    "avg_pool": (
        F.avg_pool2d,
        f"{IMAGE}; {WINDOW}; count_include_pad: bool; divisor_override: None|3",
    ),
    # test_max_pool_indices has the others, whose backward pass corrupts the heap.
    "max_pool": (
        F.max_pool2d,
        f"{IMAGE}; {WINDOW}; dilation: 1|2; return_indices: bool; "
        "where dilation == 1 or (H > 1 and W > 1)",
    ),
    "adaptive_avg_pool": (F.adaptive_avg_pool2d, f"{IMAGE}; output_size: (0|1|2|3|5, 1|2|3|4)"),
    "adaptive_max_pool": (
        F.adaptive_max_pool2d,
        f"{IMAGE}; output_size: (1|2|3|5, 1|2|4); return_indices: bool",
    ),
    "max_unpool": (
        lambda x, **given: F.max_unpool2d(
            *F.max_pool2d(x, **given, return_indices=True), **given, output_size=x.shape[2:]
        ),
        f"{IMAGE}; kernel_size: 1|2|3; stride: 3|4",
    ),
    "nearest": (F.interpolate, f'{IMAGE}; {SCALE}; mode: "nearest"|"nearest-exact"|"area"'),
    "resize": (
        F.interpolate,
        f'{IMAGE}; size: (int in 1..50, 1|3); mode: "nearest"|"nearest-exact"|"bilinear"',
    ),
    "bilinear": (F.interpolate, f'{IMAGE}; {SCALE}; mode: "bilinear"; align_corners: bool'),
    "bicubic": (F.interpolate, f'{IMAGE}; {SCALE}; mode: "bicubic"; align_corners: bool'),
    "grid_sample": (
        F.grid_sample,
        "x: f32[A,2,H,W] grad; grid: f32[A,B,2,2] in -3..3 grad; *; "
        'mode: "bilinear"|"nearest"|"bicubic";'
        'padding_mode: "zeros"|"border"|"reflection"; align_corners: bool',
    ),
    "affine_grid": (
        F.affine_grid,
        "theta: f32[2,2,3] grad; size: (int in 2..2, 1|3, 1|2|5, 1|3); align_corners: bool",
    ),
    "pad": (
        F.pad,
        "x: f32[A,C,W] grad; pad: (int in -3..4, int in -3..4); "
        'mode: "constant"|"reflect"|"replicate"',
    ),
    "pad_circular": (
        F.pad,
        'x: f32[A,C,W] grad; pad: (int in 0..4, int in 0..4); mode: "circular"',
    ),
    "pad_value": (F.pad, f"x: {ANY}[A,B]; pad: (int in -2..2, int in -2..2); *; value: 0|1|2.5|-1"),
    "unfold": (
        F.unfold,
        f"{IMAGE}; kernel_size: 1|2|3; dilation: 1|2; padding: 0|1|2; stride: 1|2|3",
    ),
    "windows": (
        torch.Tensor.unfold,
        "x: f32[A,B] grad; dim: 0|1; size: int in 0..4; step: int in 1..5",
    ),
    "pixel_shuffle": (F.pixel_shuffle, "x: f32[A,4*B,H,W] grad; factor: 1|2"),
    "channel_shuffle": (F.channel_shuffle, "x: f32[A,2*C,B] grad; groups: 1|2"),
    "conv": (
        F.conv1d,
        "x: f32[A,C,W] grad; w: f32[B,C,H] grad; b: optional[f32[B] grad]; stride: 1|2; "
        "padding: 0|2",
    ),
    "conv_transpose": (
        F.conv_transpose1d,
        "x: f32[A,C,W] grad; w: f32[C,2,H] grad; *; stride: 1|2|3; padding: 0|2; "
        "output_padding: 0|1; dilation: 1|2;"
        "where (W - 1) * stride + (H - 1) * dilation + output_padding >= 2 * padding",
    ),
    "layer_norm": (
        lambda x, w, b: F.layer_norm(x, x.shape[1:], w, b),
        "x: f32[A,B] grad; w: optional[f32[B] grad]; b: optional[f32[B] grad]",
    ),
    "rms_norm": (
        lambda x, w: F.rms_norm(x, x.shape[1:], w),
        "x: f32[A,B] grad; w: optional[f32[B] grad]",
    ),
    "group_norm": (
        F.group_norm,
        "x: f32[A,2*C,B] grad; groups: 1|2; w: optional[f32[2*C] grad]; b: optional[f32[2*C] grad]",
    ),
    "batch_norm": (
        F.batch_norm,
        "x: f32[A,C,B] grad; mean: f32[C]; var: f32[C] in 0..4; w: optional[f32[C] grad]; "
        "b: optional[f32[C] grad]",
    ),
    "instance_norm": (
        F.instance_norm,
        "x: f32[A,C,W] grad; *; weight: optional[f32[C] grad]; bias: optional[f32[C] grad]",
    ),
    "weight_norm": (
        torch._weight_norm,
        "v: f32[C,W] in 0.1..4 grad contiguous; g: f32[C,1] grad contiguous; dim: 0",
    ),
    "renorm": (torch.renorm, "x: f32[A,B] grad; p: 1|2|0.5; dim: 0|1|-1; most: 0.0|1.0|5.0"),
    "embedding": (
        F.embedding,
        "ids: i64|i32[A,B] in 0..<C; table: f32[C,W] grad; *; padding_idx: None|0|-1; "
        "scale_grad_by_freq: bool",
    ),
    "embedding_bag": (
        F.embedding_bag,
        'ids: i64[A,H] in 0..<C; table: f32[C,W] grad; *; mode: "sum"|"mean"|"max"; '
        "padding_idx: None|0",
    ),
    "attention": (
        F.scaled_dot_product_attention,
        "q: f32[A,2,B,W] grad; k: f32[A,2,H,W] grad; v: f32[A,2,H,W] grad; "
        "mask: optional[bool[B,H]]; *; is_causal: bool; scale: None|0.5|0.0|-1.0",
    ),
    "cross_entropy": (
        F.cross_entropy,
        f"{CLASSES} or -100; *; weight: optional[f32[C] in 0..2]; label_smoothing: 0.0|0.25; "
        f"{MEAN}",
    ),
    "nll_loss": (
        F.nll_loss,
        "x: f32[A,C,B,2] grad; y: i64[A,B,2] in 0..<C; *; weight: optional[f32[C] in 0..2]; "
        f"ignore_index: -100|0|1; {MEAN}",
    ),
    "multi_margin": (
        F.multi_margin_loss,
        f"{CLASSES}; *; p: 1|2; margin: 1.0|0.0; weight: optional[f32[C]]; {MEAN}",
    ),
    "multilabel_margin": (
        F.multilabel_margin_loss,
        f"x: f32[A,C] grad; y: i64[A,C] in -1..<C; *; {MEAN}",
    ),
    "bce": (
        F.binary_cross_entropy,
        f"x: f32[A,B] in 0..1 grad; y: f32[A,B] in 0..1; *; weight: optional[f32[B]]; {MEAN}",
    ),
    "bce_logits": (
        F.binary_cross_entropy_with_logits,
        f"{PAIR}; weight: optional[f32[B]]; pos_weight: optional[f32[B]]",
    ),
    "soft_margin": (
        lambda x, y, **given: F.soft_margin_loss(x, 2.0 * y - 1, **given),
        f"x: f32[A,B] in -200..200 grad; y: bool[A,B]; *; {MEAN}",
    ),
    "smooth_l1": (F.smooth_l1_loss, f"{PAIR}; beta: 1.0|0.0|2.5"),
    "huber": (F.huber_loss, f"{PAIR}; delta: 1.0|2.5"),
    "mse": (F.mse_loss, f"x: f32|f64[A,B] grad; y: f32|f64[A|1,B] grad; *; {MEAN}"),
    "softplus": (
        F.softplus,
        "x: f32[B] in -200..200 grad; beta: 1.0|2.0|-1.0; threshold: 20.0|1.0|200.0",
    ),
    "elu": (F.elu, "x: f32[B] in -200..200 grad; alpha: 1.0|0.0|-2.0"),
    "celu": (F.celu, "x: f32[B] grad; alpha: 1.0|0.5|-2.0"),
    "hardtanh": (F.hardtanh, "x: f32|i64|u8[B]; low: -1.0|0.5|1; high: 1.0|2.5|300"),
    "prelu": (F.prelu, "x: f32[A,C,B] grad; w: f32[C|1] grad"),
    "glu": (F.glu, "x: f32[2*A,2*B] grad; dim: 0|1|-1"),
    "logit": (torch.logit, "x: f32[B] in -1..2 grad; eps: None|0.0|0.25|0.75"),
    "softmax": (torch.softmax, ALONG),
    "logsumexp": (torch.logsumexp, "x: f32|i64|bool|c64[A,B]; dim: 0|1; keepdim: bool"),
    "var": (torch.var, f"{ALONG}; correction: 0|1|2|0.5; keepdim: bool"),
    "std_mean": (torch.std_mean, f"{ALONG}; correction: 0|1|2"),
    "norm": (linalg.vector_norm, f"{ALONG}; ord: 2|1|0|-1|3|0.5; keepdim: bool"),
    "nansum": (torch.nansum, f"x: {ANY}[A,B] in any; dim: 0|1|None; keepdim: bool"),
    "aminmax": (torch.aminmax, f"x: {ANY}[...]; *; dim: 0|-1|None; keepdim: bool"),
    "all": (torch.all, f"x: {ANY}[A,B]; dim: 0|1; keepdim: bool"),
    "cumulative": (
        lambda x, name, dim: getattr(x, name)(dim),
        f'x: {ANY}[A,B]; name: "cumsum"|"cumprod"|"cummax"|"logcumsumexp"; dim: 0|1',
    ),
    "median": (
        lambda x, name, dim: getattr(x, name)(dim),
        'x: f32|i64[...]; name: "median"|"nanmedian"|"mode"|"sort"; dim: 0|-1',
    ),
    "dist": (torch.dist, "x: f32[A,B]; y: f32|f64[B|1]; p: 2|1|0|-1|0.5"),
    "cdist": (torch.cdist, "x: f32[A|1,B,W] grad; y: f32[A|1,H,W] grad; p: 2.0|1.0|0.0|3.0"),
    "addmm": (torch.addmm, f"c: T[A|1,C]; a: T[A,B]; b: T[B,C]; T in f32|i64; {PRODUCT}"),
    "addmv": (torch.addmv, f"c: T[A|1]; a: T[A,B]; b: T[B]; T in f32|i64; {PRODUCT}"),
    "baddbmm": (torch.baddbmm, f"c: T[C]; a: T[A,H,B]; b: T[A,B,C]; T in f32|i64; {PRODUCT}"),
    "addr": (torch.addr, f"c: T[A|1,B]; a: T[A]; b: T[B]; T in f32|i64; {PRODUCT}"),
    "matmul": (torch.matmul, "a: T[A|1,H,B]; b: T[A|1,B,C]; T in f32|i64|u8|i32|c64"),
    "dot": (
        lambda a, b, name: getattr(torch, name)(a, b),
        'a: T[B]; b: T[B]; T in f32|i32|u8|c64; name: "dot"|"vdot"',
    ),
    "mv": (torch.mv, "a: T[A,B]; b: T[B]; T in f32|i32|u8|c64"),
    "cross": (linalg.cross, "a: T[A|1,3]; b: T[A|1,3]; T in f32|i32"),
    "trace": (torch.trace, "x: f32|i32|u8[A,B]"),
    "add_complex": (torch.add, "x: c64|c128[A,B]; y: c64|c128|f32[B|1]; *; alpha: 1|2"),
    "lerp": (torch.lerp, "x: f32[A,B] grad; y: f32[B|1] grad; w: f32[A|1,1] grad"),
    "addcdiv": (torch.addcdiv, f"{MIXED}; z: f32|f64[B] in 1..2; *; value: 1|0.5"),
    "clamp": (torch.clamp, f"x: {ANY}[B]; min: None|0|-1|2.5; max: None|1|0.5|100"),
    "round": (torch.round, "x: f32|f64[B] in -999..999; *; decimals: int in -3..3"),
    "nan_to_num": (
        torch.nan_to_num,
        "x: f32|f16|i64|c64[B] in any; nan: None|2.0; posinf: None|3.0",
    ),
    "isin": (torch.isin, f"x: {ANY}[A]; y: {ANY}[B]; *; invert: bool"),
    "bucketize": (
        torch.bucketize,
        "x: f32|i64[A] in any; edges: f32[B] sorted; *; right: bool; out_int32: bool",
    ),
    "one_hot": (F.one_hot, "x: i64[A,B] in 0..<n; n: int in 1..5"),
    "index_add": (torch.index_add, f"{SCATTER}; *; alpha: 1|-2"),
    "index_reduce": (
        torch.index_reduce,
        f'{SCATTER}; reduce: "prod"|"mean"|"amax"; *; include_self: bool',
    ),
    "index_reduce_integers": (
        torch.index_reduce,
        f'{SCATTER.replace("f32", "i32").replace(" grad", "")}; reduce: "prod"|"mean"|"amax"; '
        "*; include_self: bool",
    ),
    "index_fill": (
        torch.index_fill,
        f"x: {ANY}[C,B]; dim: 0|-2; index: i64[A] in -C..<C; value: 1|2.5",
    ),
    "take": (torch.take, "x: f32[C,W] grad; index: i64[A,B] in -C..<C"),
    "masked_scatter": (
        torch.masked_scatter,
        "x: f32[A|1,B] grad; mask: bool[A|1,B]; source: f32[A,B] grad",
    ),
    "slice_scatter": (
        lambda x, a, b, step: x.slice_scatter(-x[:, a:b:step], 1, a, b, step),
        "x: f32[A,B] grad; a: int in -8..8; b: int in -8..8; step: 1|2|3",
    ),
    "diag_embed": (
        torch.diag_embed,
        "x: f32[A,B] grad; offset: int in -2..2; dim1: 0|-1|1; dim2: -2|2|0",
    ),
    "diagonal": (torch.diagonal, "x: f32[A,B,C] grad; offset: int in -7..7; dim1: 0|-1; dim2: 1|2"),
    "tril": (torch.tril, f"x: {ANY}[A,B]; diagonal: int in -7..7"),
    "roll": (
        torch.roll,
        "x: f32[A,B] grad; shifts: (int in -9..9, int in -9..9); dims: (0|1, -1|0)",
    ),
    "rot90": (torch.rot90, "x: f32[A,B,C] grad; k: int in -5..5; dims: (0|-1, 1)"),
    "repeat": (torch.Tensor.repeat, "x: f32[A,B] grad; a: 1|2; b: 0|1|3; c: 1|2"),
    "cat": (torch.cat, f"xs: ({ANY}[A,C], {ANY}[B,C]); dim: 0|-2"),
    "split": (torch.split, "x: f32[A,B] grad; size: int in 0..7; dim: 0|-1"),
    "block_diag": (torch.block_diag, f"x: {ANY}[A,B]; y: {ANY}[C]"),
    "linspace": (
        lambda a, b, n, dtype: torch.linspace(a, b, n, dtype=getattr(torch, dtype)),
        'a: float; b: float; n: int in 0..40; dtype: "float32"|"int64"',
    ),
    "logspace": (
        lambda a, b, n, dtype: torch.logspace(a, b, n, 2, dtype=getattr(torch, dtype)),
        'a: int in 0..9; b: int in 0..9; n: int in 0..12; dtype: "float32"|"int64"',
    ),
    "arange": (torch.arange, "a: 0|1|0.5|-3; b: float; step: 1|2|0.1|0.3|-1|-0.7"),
    "triu_indices": (
        torch.triu_indices,
        "rows: int in 0..6; columns: int in 0..6; offset: int in -7..7",
    ),
    "fourier": (
        lambda x, name, **given: getattr(fft, name)(x, **given),
        'x: f32|i64|c64[C,W]; name: "fft"|"rfft"|"irfft"|"hfft"|"ihfft"; *; n: None|1|2|5; '
        'dim: 0|1; norm: None|"ortho"|"forward"',
    ),
    "factors": (
        lambda x, name: getattr(linalg, name)(x),
        'x: f32[A,B,C]; name: "qr"|"svdvals"|"lu"|"lu_factor_ex"',
    ),
    "histc": (torch.histc, "x: f32[A,B]; bins: 1|4; min: 0|-2; max: 0|3"),
}
OPERATORS |= {
    one.__name__: (one, MIXED)
    for one in (
        torch.copysign,
        torch.floor_divide,
        torch.fmax,
        torch.heaviside,
        torch.ldexp,
        torch.xlogy,
        torch.rsub,
        torch.logaddexp,
    )
}
OPERATORS |= {
    one.__name__: (one, REAL)
    for one in (
        F.hardshrink,
        F.softshrink,
        F.hardsigmoid,
        F.hardswish,
        F.mish,
        F.silu,
        F.gelu,
        F.logsigmoid,
        torch.sinc,
        torch.frac,
        torch.sgn,
        torch.angle,
        special.entr,
        special.log_ndtr,
    )
}

#: Its gradient is decomposed into sigmoid(z) - 1, which is good only to an epsilon of 1.
TOLERANCES = {"soft_margin": {"rtol": 1e-5, "atol": 2**-23}}
