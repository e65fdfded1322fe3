#include <algorithm>
#include <cmath>

#include <shapefuzz/kernel/confusion.h>

#include "targets/kernel/refuse.h"
#include "targets/segmentation/kernel/job.h"

namespace sf::kernel {
namespace {

using Axis = ConfusionJob::Axis;

constexpr std::string_view call = "confusion";
/// A cell's number then fits 32 bits.
constexpr int64_t most_classes = 1 << 15;

bool holds_scores(MaskForm form) {
  return form == MaskForm::probabilities || form == MaskForm::logits;
}

void check_options(const ConfusionOptions& options) {
  if (options.classes < 1 || options.classes > most_classes) {
    refuse(call, "classes is ", options.classes, " but must be from 1 to ", most_classes);
  }
  if (holds_scores(options.target.form)) refuse(call, "target must be labels or one-hot");
  if (options.ignore_index && options.target.form == MaskForm::one_hot && !options.multilabel) {
    refuse(call, "ignore_index needs a target of labels, but target is one-hot");
  }
  if (!(options.threshold >= 0 && options.threshold <= 1)) {
    refuse(call, "threshold is ", options.threshold, " but must be a probability, also for logits");
  }
}

/// A mask with its channel axis taken out.
struct Pixels {
  std::vector<int64_t> sizes;
  std::vector<int64_t> strides;
  int64_t class_stride = 0;
};

Pixels pixels_of(std::string_view name, const View& mask, MaskEncoding encoding,
                 const ConfusionOptions& options) {
  require_valid(call, name, mask);
  if (holds_scores(encoding.form) && !is_floating(mask.type)) {
    refuse(call, name, " is ", mask.type, " but scores must be floating");
  }
  const bool has_channels = encoding.channels != ChannelAxis::none;
  if (const int sides = mask.rank() - (has_channels ? 2 : 1); sides < 0 || sides > 3) {
    refuse(call, name, " has shape ", mask.sizes, " but must have a batch axis, ",
           has_channels ? "a" : "no", " channel axis and at most three sides");
  }
  const int64_t channels =
      encoding.form == MaskForm::labels && !options.multilabel ? 1 : options.classes;
  Pixels pixels{{mask.sizes.begin(), mask.sizes.end()}, {mask.strides.begin(), mask.strides.end()}};
  if (!has_channels) {
    if (channels == 1) return pixels;
    refuse(call, name, " needs ", channels, " channels, but its encoding has no channel axis");
  }
  const int axis = encoding.channels == ChannelAxis::first ? 1 : mask.rank() - 1;
  if (mask.sizes[axis] != channels) {
    refuse(call, name, " has shape ", mask.sizes, " but its channel axis, ", axis,
           ", must have size ", channels);
  }
  pixels.class_stride = mask.strides[axis];
  pixels.sizes.erase(pixels.sizes.begin() + axis);
  pixels.strides.erase(pixels.strides.begin() + axis);
  return pixels;
}

struct Masks {
  Pixels pred;
  Pixels target;
};

Masks checked_masks(const View& pred, const View& target, const ConfusionOptions& options) {
  check_options(options);
  Masks masks{pixels_of("pred", pred, options.pred, options),
              pixels_of("target", target, options.target, options)};
  if (masks.pred.sizes != masks.target.sizes) {
    refuse(call, "pred has shape ", pred.sizes, " and target has ", target.sizes,
           ", which are the pixels ", masks.pred.sizes, " and ", masks.target.sizes);
  }
  return masks;
}

/// The axes within one matrix, the fastest first. Counts do not depend on the order of the pixels,
/// so they are walked as the prediction, the larger mask, lies in memory.
std::vector<Axis> merged_axes(const Masks& masks, bool per_sample) {
  std::vector<Axis> axes;
  for (size_t axis = per_sample ? 1 : 0; axis < masks.pred.sizes.size(); ++axis) {
    if (masks.pred.sizes[axis] == 1) continue;
    axes.push_back(
        {masks.pred.sizes[axis], {masks.pred.strides[axis], masks.target.strides[axis]}});
  }
  std::ranges::sort(axes, {}, [](const Axis& axis) {
    return std::pair(axis.strides.pred == 0 ? INT64_MAX : axis.strides.pred, axis.strides.target);
  });
  std::vector<Axis> merged;
  for (const Axis& axis : axes) {
    if (!merged.empty() && axis.strides.pred == merged.back().size * merged.back().strides.pred &&
        axis.strides.target == merged.back().size * merged.back().strides.target) {
      merged.back().size *= axis.size;
    } else {
      merged.push_back(axis);
    }
  }
  if (merged.empty()) merged.push_back({1, {1, 1}});
  return merged;
}

MaskSource source_of(const View& mask, MaskForm form, const ConfusionOptions& options,
                     int64_t class_stride, int64_t pixel_stride) {
  using enum MaskSource::Rule;
  MaskSource::Rule rule = form == MaskForm::one_hot && !options.multilabel ? one_hot : label;
  if (holds_scores(form)) rule = options.multilabel ? threshold : argmax;
  const double cut = options.threshold;
  return {.data = mask.data,
          .type = mask.type,
          .rule = rule,
          .labels = static_cast<int32_t>(options.multilabel ? 2 : options.classes),
          .threshold = form == MaskForm::logits ? std::log(cut / (1 - cut)) : cut,
          .class_stride = class_stride,
          .pixel_stride = pixel_stride};
}

std::vector<int64_t> matrix_shape(int64_t batch, const ConfusionOptions& options) {
  std::vector<int64_t> shape = {options.classes, options.classes};
  if (options.multilabel) shape = {options.classes, 2, 2};
  if (options.per_sample) shape.insert(shape.begin(), batch);
  return shape;
}

}  // namespace

void require_confusion_matrix(const View& matrix, const ConfusionOptions& options) {
  check_options(options);
  const int64_t batch = matrix.rank() > 0 ? matrix.sizes[0] : 0;
  require_output(call, "matrix", matrix, Type::i64, matrix_shape(batch, options));
}

std::vector<int64_t> confusion_shape(const View& pred, const View& target,
                                     const ConfusionOptions& options) {
  return matrix_shape(checked_masks(pred, target, options).pred.sizes[0], options);
}

void add_confusion(const View& pred, const View& target, const ConfusionOptions& options,
                   const ConfusionCounts<View>& counts, const Queue& queue) {
  const Masks masks = checked_masks(pred, target, options);
  const int64_t batch = masks.pred.sizes[0];
  require_output(call, "matrix", counts.matrix, Type::i64, matrix_shape(batch, options));
  require_output(call, "bad_labels", counts.bad_labels, Type::i64, std::vector<int64_t>{2});
  if (pred.numel() == 0) return;

  std::vector<Axis> axes = merged_axes(masks, options.per_sample);
  const Axis row = axes.front();
  ConfusionJob job{
      .pred =
          source_of(pred, options.pred.form, options, masks.pred.class_stride, row.strides.pred),
      .target = source_of(target, options.target.form, options, masks.target.class_stride,
                          row.strides.target),
      .row_length = row.size,
      .rows_per_matrix = product(masks.pred.sizes) / row.size / (options.per_sample ? batch : 1),
      .counts = static_cast<int64_t*>(counts.matrix.data),
      .bad_labels = static_cast<int64_t*>(counts.bad_labels.data)};
  job.target.has_ignore_index = options.ignore_index.has_value();
  job.target.ignore_index = options.ignore_index.value_or(0);
  job.cells = job.pred.labels * job.pred.labels;
  job.matrices = counts.matrix.numel() / job.cells;
  if (options.multilabel) {
    axes.push_back({options.classes, {masks.pred.class_stride, masks.target.class_stride}});
  }
  if (options.per_sample) axes.push_back({batch, {pred.strides[0], target.strides[0]}});
  job.outer_axes = static_cast<int>(axes.size()) - 1;
  std::copy(axes.begin() + 1, axes.end(), job.outer);
  (queue.is_cuda ? add_confusion_on_cuda : add_confusion_on_cpu)(job, queue);
}

}  // namespace sf::kernel
