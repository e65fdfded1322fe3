#include "targets/segmentation/aten.h"

#include <ATen/TensorOperators.h>
#include <ATen/ops/arange.h>
#include <ATen/ops/bincount.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/stack.h>

#include <cmath>
#include <limits>

namespace sf::segment::aten {
namespace {

constexpr double nan = std::numeric_limits<double>::quiet_NaN();

bool everywhere(const at::Tensor& condition) { return condition.all().item<bool>(); }

/// The mask as [B, channels, (D,) H, W].
at::Tensor channels_first(const char* name, const at::Tensor& mask, Encoding encoding,
                          int64_t classes) {
  at::Tensor planes = mask;
  if (encoding.channels == Channels::wrapped) {
    TORCH_CHECK(mask.dim() > 1 && mask.size(1) == 1, "segmentation: ", name, " has shape ",
                mask.sizes(), " but axis 1 of ", name_of(encoding), " must have size 1");
    planes = planes.squeeze(1);
  }
  const int64_t sides = planes.dim() - (encoding.channels == Channels::none ? 1 : 2);
  TORCH_CHECK(sides == 2 || sides == 3, "segmentation: ", name, " has shape ", mask.sizes(),
              ", which is no batch of 2-D or 3-D masks in the encoding ", name_of(encoding));
  if (encoding.channels == Channels::none) {
    planes = planes.unsqueeze(1);
  } else if (encoding.channels != Channels::first) {
    planes = planes.movedim(-1, 1);
  }
  int64_t channels = classes;
  if (encoding.form == Form::index) channels = 1;
  if (encoding.form == Form::rgb) channels = 3;
  TORCH_CHECK(planes.size(1) == channels, "segmentation: ", name, " has shape ", mask.sizes(),
              " but ", name_of(encoding), " needs ", channels, " channels");
  return planes;
}

at::Tensor whole_numbers(const char* name, const at::Tensor& planes) {
  // Widened first: in u8 a cell's index overflows, and an ignore index of -1 equals 255.
  at::Tensor labels = planes.to(at::kLong);
  TORCH_CHECK(!planes.is_floating_point() || everywhere(labels == planes), "segmentation: ", name,
              " holds a label that is not a whole number");
  return labels;
}

at::Tensor labels_of_colours(const at::Tensor& image, const at::Tensor& palette) {
  const at::Tensor matches = (image.movedim(1, -1).unsqueeze(-2) == palette).all(-1);
  const auto [found, labels] = matches.max(-1);
  TORCH_CHECK(everywhere(found), "segmentation: target holds a colour that is not in the palette");
  return labels.unsqueeze(1);
}

at::Tensor labels_of_one_hot(const char* name, const at::Tensor& planes) {
  const at::Tensor hot = planes != 0;
  TORCH_CHECK(everywhere(planes == hot) && everywhere(hot.sum(1) == 1), "segmentation: ", name,
              " has a pixel that is not one-hot");
  return std::get<1>(hot.max(1, /*keepdim=*/true));
}

at::Tensor labels_of_scores(const at::Tensor& scores, const Options& options) {
  // Of equal scores, `max` takes the first.
  if (options.task == Task::multiclass) return std::get<1>(scores.max(1, /*keepdim=*/true));
  double threshold = options.threshold;
  if (options.pred.form == Form::logits) threshold = std::log(threshold / (1 - threshold));
  return (scores.to(at::kDouble) > threshold).to(at::kLong);
}

/// i64: one plane of classes in `multiclass`, else a plane of 0 or 1 for each class.
at::Tensor labels_of(const char* name, const at::Tensor& mask, Encoding encoding,
                     const at::Tensor& palette, const Options& options) {
  const at::Tensor planes = channels_first(name, mask, encoding, options.classes);
  const Form form = encoding.form;
  if (form == Form::rgb) return labels_of_colours(planes, palette);
  if (form == Form::logits || form == Form::probabilities) return labels_of_scores(planes, options);
  if (form == Form::one_hot && options.task == Task::multiclass) {
    return labels_of_one_hot(name, planes);
  }
  return whole_numbers(name, planes);
}

void check_range(const char* name, const at::Tensor& labels, int64_t count) {
  if (labels.numel() == 0) return;
  const auto lowest = labels.min().item<int64_t>();
  const auto highest = labels.max().item<int64_t>();
  TORCH_CHECK(lowest >= 0 && highest < count, "segmentation: ", name, " holds the label ",
              lowest < 0 ? lowest : highest, " but labels run from 0 to ", count - 1);
}

/// The pixels of each class, as f64 [..., C].
struct Counts {
  at::Tensor in_both;
  at::Tensor in_pred;
  at::Tensor in_target;
};

Counts counts_of(const at::Tensor& confusion, const Options& options) {
  const at::Tensor cells = confusion.to(at::kDouble);
  Counts counts{cells.diagonal(0, -2, -1), cells.sum(-2), cells.sum(-1)};
  for (at::Tensor* count : {&counts.in_both, &counts.in_pred, &counts.in_target}) {
    if (options.task != Task::multiclass) *count = count->select(-1, 1);
    if (options.reduction == Reduction::micro) *count = count->sum(-1);
  }
  return counts;
}

/// From each class's ratio, which is 0/0 for an absent one, to the score that was asked for.
at::Tensor reduce(at::Tensor ratio, const Counts& counts, const Options& options) {
  if (options.absent == Absent::nan_unless_in_target) {
    ratio = ratio.masked_fill(counts.in_target == 0, nan);
  } else if (options.absent != Absent::nan) {
    ratio = ratio.nan_to_num(options.absent == Absent::one ? 1 : 0);
  }
  if (options.reduction == Reduction::macro) ratio = ratio.nanmean(-1);
  if (options.reduction == Reduction::weighted) {
    ratio = (ratio * counts.in_target).nansum(-1) / counts.in_target.sum(-1);
  }
  return options.pooling == Pooling::sample_mean ? ratio.nanmean(0) : ratio;
}

ScoreTensors scores_of(const at::Tensor& confusion, const Options& options) {
  const Counts counts = counts_of(confusion, options);
  const at::Tensor total = counts.in_pred + counts.in_target;
  return {.confusion = confusion,
          .iou = reduce(counts.in_both / (total - counts.in_both), counts, options),
          .dice = reduce(2 * counts.in_both / total, counts, options)};
}

}  // namespace

at::Tensor confusion_matrix(const MaskTensors& masks, const Options& options) {
  at::Tensor pred = labels_of("pred", masks.pred, options.pred, masks.palette, options);
  at::Tensor target = labels_of("target", masks.target, options.target, masks.palette, options);
  TORCH_CHECK(pred.sizes() == target.sizes(), "segmentation: pred has shape ", masks.pred.sizes(),
              " and target ", masks.target.sizes(), ", which do not cover the same pixels");

  // One matrix for each plane of labels, and for each sample unless the batch is pooled.
  const bool is_pooled = options.pooling == Pooling::batch;
  const int64_t groups = is_pooled ? 1 : target.size(0);
  const int64_t planes = target.size(1);
  const int64_t labels = options.task == Task::multiclass ? options.classes : 2;
  at::Tensor matrix = at::arange(groups * planes, target.options()).view({groups, planes, 1});
  pred = pred.flatten(2);
  target = target.flatten(2);
  if (options.ignore_index) {
    const at::Tensor counted = target != *options.ignore_index;
    matrix = matrix.expand_as(target).masked_select(counted);
    pred = pred.masked_select(counted);
    target = target.masked_select(counted);
  }
  check_range("pred", pred, labels);
  check_range("target", target, labels);

  const at::Tensor cell = (matrix * labels + target) * labels + pred;
  at::Tensor confusion = at::bincount(cell.flatten(), {}, groups * planes * labels * labels)
                             .view({groups, planes, labels, labels});
  if (options.task == Task::multiclass) confusion = confusion.squeeze(1);
  return is_pooled ? confusion.squeeze(0) : confusion;
}

ScoreTensors score(const MaskTensors& masks, const Options& options) {
  return scores_of(confusion_matrix(masks, options), options);
}

ScoreTensors accumulate(const std::vector<MaskTensors>& updates, const Options& options) {
  std::vector<at::Tensor> matrices;
  matrices.reserve(updates.size());
  for (const MaskTensors& update : updates) matrices.push_back(confusion_matrix(update, options));
  const bool is_pooled = options.pooling == Pooling::batch;
  return scores_of(is_pooled ? at::stack(matrices).sum(0) : at::cat(matrices), options);
}

Supports supports() {
  using enum Channels;
  return {.tasks = {Task::multiclass, Task::binary, Task::multilabel},
          .preds = {{Form::index, none},
                    {Form::index, first},
                    {Form::logits, none},
                    {Form::logits, first},
                    {Form::logits, last},
                    {Form::probabilities, none},
                    {Form::probabilities, first},
                    {Form::probabilities, last},
                    {Form::one_hot, first},
                    {Form::one_hot, last}},
          .targets = {{Form::index, none},
                      {Form::index, first},
                      {Form::index, last},
                      {Form::one_hot, first},
                      {Form::one_hot, last},
                      {Form::rgb, first},
                      {Form::rgb, last},
                      {Form::rgb, wrapped}},
          .label_dtypes = {i64, u8, i32, i16, i8, boolean, f32, f16, bf16, f64},
          .score_dtypes = {f32, f16, bf16, f64},
          .volumes = true,
          .empty_batch = true,
          .extreme_logits = true,
          .ignore_index = IgnoreIndex::any,
          .thresholds = true,
          .poolings = {Pooling::batch, Pooling::per_sample, Pooling::sample_mean},
          .reductions = {Reduction::none, Reduction::macro, Reduction::micro, Reduction::weighted},
          .absent = {Absent::nan, Absent::zero, Absent::one, Absent::nan_unless_in_target},
          .precision = f64,
          .confusion = true,
          .dice = true,
          .checks_labels = true,
          .reads_encodings = true};
}

SHAPEFUZZ_TARGET("segmentation/aten", segmentation(score, supports(), accumulate));

}  // namespace sf::segment::aten
