#include <ATen/ops/cat.h>

#include <shapefuzz/fused/segmentation.h>

#include "targets/fused/settings.h"
#include "targets/segmentation/aten.h"

namespace sf::segment {
namespace {

/// The kernel's enumerations are in the order of the contract's.
template <auto last_of_kernel, auto last_of_contract>
auto translated(decltype(last_of_contract) value) {
  static_assert(static_cast<int>(last_of_kernel) == static_cast<int>(last_of_contract));
  return static_cast<decltype(last_of_kernel)>(value);
}

fused::ConfusionOptions counting(const Options& options) {
  const auto encoding = [](Encoding mask) -> kernel::MaskEncoding {
    return {translated<fused::MaskForm::logits, Form::logits>(mask.form),
            translated<fused::ChannelAxis::last, Channels::last>(mask.channels)};
  };
  return {.classes = options.classes,
          .pred = encoding(options.pred),
          .target = encoding(options.target),
          .ignore_index = options.ignore_index,
          .per_sample = options.pooling != Pooling::batch,
          .multilabel = options.task != Task::multiclass,
          .threshold = options.threshold};
}

ScoreTensors scores_of(const fused::Confusion& confusion, const Options& options) {
  const fused::OverlapOptions scoring{
      translated<fused::ClassReduction::weighted, Reduction::weighted>(options.reduction),
      translated<fused::AbsentScore::nan_unless_in_target, Absent::nan_unless_in_target>(
          options.absent),
      options.pooling == Pooling::sample_mean};
  const auto [iou, dice] = confusion.overlap(scoring).checked();
  return {confusion.matrix().checked(), iou, dice};
}

ScoreTensors score(const MaskTensors& masks, const Options& options) {
  return scores_of(fused::Confusion(masks.pred, masks.target, counting(options)), options);
}

ScoreTensors accumulate(const std::vector<MaskTensors>& updates, const Options& options) {
  const fused::ConfusionOptions how = counting(options);
  if (how.per_sample) {
    std::vector<at::Tensor> matrices;
    matrices.reserve(updates.size());
    for (const MaskTensors& masks : updates) {
      matrices.push_back(fused::Confusion(masks.pred, masks.target, how).matrix().checked());
    }
    return scores_of(fused::Confusion(at::cat(matrices), how), options);
  }
  fused::Confusion confusion(updates[0].pred, updates[0].target, how);
  for (const MaskTensors& masks : std::span(updates).subspan(1)) {
    confusion.add(masks.pred, masks.target);
  }
  return scores_of(confusion, options);
}

Supports supports() {
  Supports all = aten::supports();
  std::erase_if(all.targets, [](Encoding target) { return target.form == Form::rgb; });
  return all;
}

SHAPEFUZZ_TARGET("segmentation/fused",
                 fused::with_drawn_settings(segmentation(score, supports(), accumulate)));

}  // namespace
}  // namespace sf::segment
