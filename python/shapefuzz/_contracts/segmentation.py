from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias, TypeVar

import torch

from shapefuzz import _core
from shapefuzz._contract import Contract
from shapefuzz._contracts.laws import listed
from shapefuzz._contracts.metric_calls import Caller, Metric, has_state, metric_name, setting_of
from shapefuzz._core import Array
from shapefuzz._outputs import one_tensor, tensors_in
from shapefuzz._tensors import DTypes, Staging, dtype_names, to_array
from shapefuzz._watching import watched

_T = TypeVar("_T")
#: Of several, each case draws one.
_Some: TypeAlias = _T | Iterable[_T]
_Absent = Literal["nan", "zero", "one", "nan_unless_in_target"]


def _encodings(names: str | Iterable[str]) -> list[str]:
    """A form that has channels has them first, unless it says otherwise."""
    bare = ("one_hot", "probabilities", "logits", "rgb")
    return [f"{name}_first" if name in bare else name for name in listed(names)]


def _scores(result: object) -> torch.Tensor:
    if isinstance(result, list):
        scores = tensors_in(result)
        if scores and all(score.shape == scores[0].shape for score in scores):
            return torch.stack([score.cpu().double() for score in scores])
    return one_tensor(result)


def _as_declared(scores: torch.Tensor, case: dict[str, Any]) -> torch.Tensor:
    if case["reduction"] != "none":
        # MONAI keeps the axis of the classes that it has averaged.
        has_extra_axis = scores.dim() == (2 if case["pooling"] == "per_sample" else 1)
        return scores.squeeze(-1) if has_extra_axis else scores
    if scores.dim() == 0:
        _core.fail(
            "result", 'got one number, want one for each class; or declare reduction="macro"'
        )
    return scores


@dataclass(frozen=True)
class _Executor:
    call: Caller
    then: Callable[..., object] | None
    names: list[str]

    def scores(self, parts: list[list[Array]], case: dict[str, Any]) -> list[Array | None]:
        staging = Staging()
        results = self._results([tuple(map(staging.tensor, part)) for part in parts], case, staging)
        staging.write_back()
        return [
            to_array(scores if name == "confusion" else _as_declared(scores, case))
            for name, scores in zip(self.names, results, strict=True)
        ]

    def gradient(self, masks: list[Array], case: dict[str, Any]) -> Array | None:
        staging = Staging()
        pred, target = map(staging.tensor, masks)
        with torch.enable_grad():
            # Not the leaf itself: writing to that would raise, and is for another property to find.
            (loss,) = self._results([(pred.requires_grad_().clone(), target)], case, staging)
            if loss.requires_grad:
                torch.autograd.backward(loss.sum())
        return to_array(pred.grad)

    def _results(
        self, updates: list[tuple[torch.Tensor, ...]], case: dict[str, Any], staging: Staging
    ) -> list[torch.Tensor]:
        if case["palette"] is not None:
            case = {**case, "palette": staging.tensor(case["palette"])}
        result = self.call(updates, case)
        if self.then is not None:
            then = watched(self.then, takes_last_result=True)
            result = then(*result) if isinstance(result, tuple) else then(result)
        if len(self.names) == 1:
            return [_scores(result)]
        if isinstance(result, Mapping) and all(name in result for name in self.names):
            result = [result[name] for name in self.names]
        if not isinstance(result, tuple | list) or len(result) != len(self.names):
            _core.fail("result", f"got a {type(result).__name__}, want ({', '.join(self.names)})")
        return [_scores(one) for one in result]


def _rules_for_absent(absent: _Some[str] | float, nan_as: float | None) -> tuple[list[str], object]:
    if not isinstance(absent, int | float):
        return listed(absent), nan_as
    if absent in (0, 1):
        return [("zero", "one")[int(absent)]], nan_as
    return ["nan"], nan_as if math.isnan(absent) else absent


def _class_range(
    function: object, num_classes: int | None, ignored: int | None, fewest: int, most: int
) -> tuple[int, int]:
    own = setting_of(function, "num_classes") if num_classes is None else num_classes
    if isinstance(own, int):
        return own, own
    # An index such as 255 is meant to lie beyond the classes.
    return fewest, min(most, ignored) if ignored is not None and ignored > 1 else most


def segmentation(
    function: Callable[..., Any] | Metric,
    *,
    score: _Some[Literal["iou", "dice", "confusion", "other", "distance", "loss"]] = "iou",
    task: _Some[Literal["multiclass", "binary", "multilabel"]] = "multiclass",
    labels: str | Iterable[str] = "index",
    pred: str | Iterable[str] | None = None,
    dtypes: DTypes = "i64",
    score_dtypes: DTypes = "f32",
    layouts: bool = True,
    volumes: bool = False,
    empty_batch: bool = False,
    extreme_logits: bool = False,
    ignore_index: bool | int | Literal["outside_classes", "any"] | None = None,
    background: bool = True,
    thresholds: bool = False,
    inclusive_threshold: bool = False,
    reduction: _Some[Literal["none", "macro", "micro", "weighted"]] | None = None,
    pooling: _Some[Literal["batch", "per_sample", "sample_mean"]] = "batch",
    absent: _Some[_Absent] | float = "nan",
    nan_as: float | None = None,
    ties: Literal["first", "any"] = "first",
    precision: torch.dtype | str = "f32",
    smoothing: float = 0.0,
    running: bool = False,
    then: Callable[..., object] | None = None,
    differentiable: bool = True,
    checks_shapes: bool = True,
    checks_labels: bool = False,
    reads_encodings: bool = False,
    num_classes: int | None = None,
    min_classes: int = 1,
    max_classes: int = 300,
    max_batch: int | None = None,
    max_side: int = 1 << 20,
) -> Contract:
    """For `function(pred, target, num_classes)` that returns scores: docs/segmentation.md.

    By default both masks are i64 [B,H,W], and the result is the IoU of each class, with NaN for one
    that is in neither. `labels` names the target's encodings, and `pred` the prediction's if they
    differ. With `running` it is `function(updates, num_classes)`, for a list of (pred, target).
    A "loss" takes logits and returns one number.

    It may also be a function of the two masks alone, a metric of torchmetrics or MONAI, or a class.
    It is told `num_classes`, and any option that a case draws, by name. `ignore_index` is the one
    that it always ignores, or True to draw one. `then` turns its result into the scores.
    """
    name, scores, targets = metric_name(function), listed(score), _encodings(labels)
    is_loss = scores == ["loss"]
    if len(set(scores)) < len(scores):
        raise ValueError(f"score: {scores} names a result twice")
    can_hold_it = task != "multiclass" or any(one.startswith("index") for one in targets)
    if ignore_index is None and can_hold_it:
        own = setting_of(function, "ignore_index")
        ignore_index = own if isinstance(own, int) else None
    ignored = ignore_index if type(ignore_index) is int else None
    ignoring = "outside_classes" if ignore_index is True else ignore_index
    rules, mark = _rules_for_absent(absent, nan_as)
    fewest, most = _class_range(function, num_classes, ignored, min_classes, max_classes)
    options: dict[str, Any] = {
        "score": scores,
        "task": listed(task),
        "labels": targets,
        "pred": _encodings(pred or ("logits" if is_loss else targets)),
        "dtypes": dtype_names(dtypes),
        "score_dtypes": dtype_names(score_dtypes),
        "layouts": layouts,
        "volumes": volumes,
        "empty_batch": empty_batch,
        "extreme_logits": extreme_logits,
        "ignore_index": "none" if ignoring is None or isinstance(ignoring, int) else ignoring,
        "always_ignores": ignored,
        "background": background,
        "thresholds": thresholds,
        "inclusive_threshold": inclusive_threshold,
        "reduction": listed(reduction or ("macro" if is_loss else "none")),
        "pooling": listed(pooling),
        "absent": rules,
        "nan_as": mark,
        "ties": ties,
        "precision": str(precision),
        "smoothing": smoothing,
        "running": running or has_state(function),
        "differentiable": differentiable,
        "checks_shapes": checks_shapes,
        "checks_labels": checks_labels,
        "reads_encodings": reads_encodings,
        "min_classes": fewest,
        "max_classes": most,
        "max_side": max_side,
    }
    drawn = [one for one in ("task", "pooling", "reduction", "absent") if len(options[one]) > 1]
    drawn += ["ignore_index"] * (options["ignore_index"] != "none") + ["threshold"] * thresholds
    drawn += ["pred_encoding", "target_encoding"] * reads_encodings
    constant = ["ignore_index"] * (ignored is not None)
    constant += ["palette"] * any(one.startswith("rgb") for one in targets)
    call = Caller(function, running=running, is_loss=is_loss, drawn=drawn, constant=constant)
    options["infers_classes"] = not call.knows_classes
    # Libraries loop over the samples in Python, which for a huge batch would look like a hang.
    is_plain = call.is_plain and then is None and not {"loss", "distance"} & set(scores)
    options["max_batch"] = (1 << 17 if is_plain else 64) if max_batch is None else max_batch
    executor = _Executor(call, then, scores)
    contract = Contract("segmentation", name, lambda: _core.segmentation(executor, options))
    if "ignore_index" in drawn + constant and "ignored_pixels" not in contract.properties:
        raise ValueError(
            'ignore_index: a one-hot or RGB target cannot hold it; declare labels="index", or '
            '"index_first" for [B,1,H,W]'
        )
    return contract
