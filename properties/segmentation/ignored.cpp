// The same masks but for what is ignored, which must not change what they score.
#include <algorithm>

#include "properties/resized.h"
#include "properties/segmentation/generator.h"

namespace sf::segment {
namespace {

/// Contiguous, so that only what is ignored differs between the two.
Masks draw_ignoring(Source& src, Supports supports) {
  supports.layouts = false;
  return draw_masks(src, supports, {.least_batch = 1, .ignores = true});
}

/// What predicts another label than `from` does at one element.
double another(const Planes& from, int64_t sample, int64_t channel, int64_t pixel,
               const Masks& masks) {
  const Options& options = masks.options;
  const Form form = options.pred.form;
  const double value = from.at(sample, channel, pixel);
  if (options.task != Task::multiclass) return form == Form::logits ? -value : 1 - value;
  if (form != Form::index) return from.at(sample, (channel + 1) % from.channels, pixel);
  const int64_t highest = highest_label(form, masks.pred.dtype(), options);
  return value < static_cast<double>(highest) ? value + 1 : 0;
}

Array widened(const Array& mask, Channels channels, int64_t by) {
  const int64_t width = mask.rank() - (channels <= Channels::first ? 1 : 2);
  return resized(mask, width, mask.size(width) + by);
}

}  // namespace

Supports for_ignoring(Supports supports) {
  const bool ignores = supports.ignore_index != IgnoreIndex::none || supports.always_ignores;
  std::erase_if(supports.tasks, [&](Task task) {
    const auto can_hold_it = [&](Encoding one) { return holds_labels(one.form, task); };
    return !ignores || std::ranges::none_of(usable(supports.targets, task, supports), can_hold_it);
  });
  return supports;
}

Variant draw_repredicted(Source& src, const Supports& supports) {
  const Masks masks = draw_ignoring(src, supports);
  const Options& options = masks.options;
  const Planes labels = target_labels(masks);
  const Planes from = planes_of(masks.pred, options.pred.channels);
  Planes to = from;
  from.for_each_pixel([&](int64_t sample, int64_t pixel) {
    for (int64_t channel = 0; channel < from.channels; ++channel) {
      if (!is_ignored(labels, sample, channel, pixel, options)) continue;
      to.at(sample, channel, pixel) = another(from, sample, channel, pixel, masks);
    }
  });
  return {
      .original = masks,
      .changed = {mask_of(to, options.pred.channels, masks.pred.dtype()), masks.target, options}};
}

Variant draw_widened(Source& src, const Supports& supports) {
  const Masks masks = draw_ignoring(src, supports);
  const Options& options = masks.options;
  const auto mark = static_cast<double>(options.ignore_index.value_or(0));
  const int64_t width = channels_first(masks.pred, options.pred.channels).size(-1);
  assume(round_to(masks.target.dtype(), mark) == mark && width < supports.max_side);
  const int64_t by = src.integer("columns", 1, std::min<int64_t>(supports.max_side - width, 4));
  const Masks changed{widened(masks.pred, options.pred.channels, by),
                      widened(masks.target, options.target.channels, by), options};
  const Array added = channels_first(changed.target, options.target.channels).narrow(-1, width, by);
  added.assign(std::vector<double>(added.numel(), mark));
  return {.original = masks, .changed = changed};
}

}  // namespace sf::segment
