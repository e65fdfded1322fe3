// Deep faults in confusion matrices. Both mistakes happen inside LibTorch's operators.
#include <ATen/ExpandUtils.h>
#include <ATen/TensorOperators.h>
#include <ATen/ops/arange.h>
#include <ATen/ops/one_hot.h>
#include <ATen/ops/ones.h>
#include <ATen/ops/zeros.h>

#include <limits>

#include "bench/faults/deep/confusion_only.h"

namespace sf::segment {
namespace {

/// An index mask as [B, (D,) H, W].
at::Tensor without_channel(const at::Tensor& mask, Encoding encoding) {
  if (encoding.channels == Channels::none) return mask;
  return mask.squeeze(encoding.channels == Channels::first ? 1 : -1);
}

/// f64 [B, C, (D,) H, W]
at::Tensor planes_of(const at::Tensor& labels, int64_t classes) {
  return at::one_hot(labels, classes).movedim(-1, 1).to(at::kDouble);
}

/// Takes weights with or without an axis for the channels.
at::Tensor weigh(const at::Tensor& planes, const at::Tensor& weights) {
  const bool fits = at::is_expandable_to(weights.sizes(), planes.sizes());
  return planes * (fits ? weights : weights.unsqueeze(1));
}

// Fault: the mask of counted pixels, [B,H,W], lines its batch up with the classes of [B,C,H,W].
// Needs multiclass scores against an index target, 8 to 64 classes, as many samples as classes,
// and ignored pixels that differ between the samples.
ScoreTensors score_by_product(const MaskTensors& masks, const Options& options) {
  const bool has_scores =
      options.pred.form == Form::logits || options.pred.form == Form::probabilities;
  // With fewer classes a matrix product does not pay, and with more the planes are too large.
  if (options.task != Task::multiclass || !has_scores || options.target.form != Form::index ||
      options.classes < 8 || options.classes > 64 || masks.target.numel() == 0) {
    return {.confusion = aten::confusion_matrix(masks, options)};
  }
  const at::Tensor pred =
      std::get<1>(masks.pred.max(options.pred.channels == Channels::first ? 1 : -1));
  const at::Tensor target = without_channel(masks.target, options.target).to(at::kLong);
  const at::Tensor counted = target != options.ignore_index.value_or(-1);
  const at::Tensor rows = weigh(planes_of(target * counted, options.classes), counted);
  const at::Tensor columns = planes_of(pred, options.classes);
  const at::Tensor confusion = rows.flatten(2).matmul(columns.flatten(2).mT()).to(at::kLong);
  return {.confusion = options.pooling == Pooling::batch ? confusion.sum(0) : confusion};
}

SHAPEFUZZ_TARGET("deep/ignore_broadcast",
                 segmentation(score_by_product, confusion_only()).only({"matches_reference"}));

bool holds_indices(const at::Tensor& mask, Encoding encoding) {
  return encoding.form == Form::index && !mask.is_floating_point() && mask.numel() > 0;
}

// Fault: 16 bits hold the cells of one matrix, but not those of a matrix for each sample.
// Needs two multiclass index masks of at most 16 bits, no ignore index, counts for each sample,
// C * C within 2^15, and B * C * C beyond it.
ScoreTensors score_in_narrow_cells(const MaskTensors& masks, const Options& options) {
  const int64_t classes = options.classes;
  const int64_t cells = classes * classes;
  if (options.task != Task::multiclass || !holds_indices(masks.pred, options.pred) ||
      !holds_indices(masks.target, options.target) || options.ignore_index ||
      cells > std::numeric_limits<int16_t>::max()) {
    return {.confusion = aten::confusion_matrix(masks, options)};
  }
  const at::Tensor pred = without_channel(masks.pred, options.pred).flatten(1);
  const at::Tensor target = without_channel(masks.target, options.target).flatten(1);
  const bool is_pooled = options.pooling == Pooling::batch;
  const int64_t groups = is_pooled ? 1 : target.size(0);
  // As wide as the masks, but never bytes, in which a cell's index would overflow.
  const at::ScalarType type =
      c10::promoteTypes(c10::promoteTypes(pred.scalar_type(), target.scalar_type()), at::kShort);
  const at::Tensor group = at::arange(groups, target.device()).to(type).unsqueeze(1);
  const at::Tensor cell = (group * classes + target) * classes + pred;
  at::Tensor counts = at::zeros({groups * cells}, target.options().dtype(at::kLong));
  counts.index_put_({cell.flatten().to(at::kLong)}, at::ones({}, counts.options()),
                    /*accumulate=*/true);
  const at::Tensor confusion = counts.view({groups, classes, classes});
  return {.confusion = is_pooled ? confusion.squeeze(0) : confusion};
}

SHAPEFUZZ_TARGET("deep/narrow_cells",
                 segmentation(score_in_narrow_cells, confusion_only()).only({"matches_reference"}));

}  // namespace
}  // namespace sf::segment
