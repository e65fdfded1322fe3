from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any, Literal

import torch

from shapefuzz import _core
from shapefuzz._contract import Contract, name_of, require_fit
from shapefuzz._core import Array
from shapefuzz._outputs import one_tensor, tensors_in
from shapefuzz._tensors import DTypes, Staging, dtype_names, to_array


def _encodings(names: str | Iterable[str]) -> list[str]:
    """A form that has channels has them first, unless it says otherwise."""
    bare = ("one_hot", "probabilities", "logits", "rgb")
    return [
        f"{name}_first" if name in bare else name
        for name in ([names] if isinstance(names, str) else names)
    ]


def _scores(result: object) -> torch.Tensor:
    if isinstance(result, list):
        scores = tensors_in(result)
        if scores and all(score.shape == scores[0].shape for score in scores):
            return torch.stack([score.cpu().double() for score in scores])
    return one_tensor(result)


def segmentation(
    function: Callable[..., Any],
    *,
    score: Literal["iou", "dice", "confusion", "other"] = "iou",
    task: Literal["multiclass", "binary", "multilabel"] = "multiclass",
    labels: str | Iterable[str] = "index",
    pred: str | Iterable[str] | None = None,
    dtypes: DTypes = "i64",
    score_dtypes: DTypes = "f32",
    layouts: bool = True,
    volumes: bool = False,
    reduction: Literal["none", "macro", "micro", "weighted"] = "none",
    pooling: Literal["batch", "per_sample", "sample_mean"] = "batch",
    absent: Literal["nan", "zero", "one", "nan_unless_in_target"] | float = "nan",
    ties: Literal["first", "any"] = "first",
    smoothing: float = 0.0,
    running: bool = False,
    checks_shapes: bool = True,
    checks_labels: bool = False,
    max_classes: int = 300,
    max_batch: int = 1 << 17,
    max_side: int = 1 << 20,
) -> Contract:
    """For `function(pred, target, num_classes)` that returns scores: docs/segmentation.md.

    By default both masks are i64 [B,H,W], and the result is the IoU of each class, with NaN for one
    that is in neither. `labels` names the target's encodings, and `pred` the prediction's if they
    differ. With `running` it is `function(updates, num_classes)`, for a list of (pred, target).
    """
    require_fit(
        function, ["updates", "num_classes"] if running else ["pred", "target", "num_classes"]
    )
    targets = _encodings(labels)
    options = {
        "score": score,
        "task": task,
        "labels": targets,
        "pred": targets if pred is None else _encodings(pred),
        "dtypes": dtype_names(dtypes),
        "score_dtypes": dtype_names(score_dtypes),
        "layouts": layouts,
        "volumes": volumes,
        "reduction": reduction or "none",
        "pooling": pooling,
        "absent": absent
        if isinstance(absent, str)
        else {0.0: "zero", 1.0: "one"}.get(absent, str(absent)),
        "ties": ties,
        "smoothing": smoothing,
        "running": running,
        "checks_shapes": checks_shapes,
        "checks_labels": checks_labels,
        "max_classes": max_classes,
        "max_batch": max_batch,
        "max_side": max_side,
    }

    def execute(parts: list[list[Array]], classes: int) -> Array | None:
        staging = Staging()
        updates = [tuple(map(staging.tensor, part)) for part in parts]
        result = function(updates, classes) if running else function(*updates[0], classes)
        staging.write_back()
        scores = _scores(result)
        if scores.dim() == 0 and options["reduction"] == "none" and score != "confusion":
            _core.fail(
                "result", 'got one number, want one for each class; or declare reduction="macro"'
            )
        return to_array(scores)

    return Contract("segmentation", name_of(function), lambda: _core.segmentation(execute, options))
