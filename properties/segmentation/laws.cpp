#include "properties/segmentation/laws.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "properties/segmentation/reference.h"

namespace sf::segment {
namespace {

/// For each of the `count` scores of `masks`: whether every class that it covers is in both masks,
/// in every sample that it covers.
std::vector<bool> are_defined(const Masks& masks, const Supports& supports, size_t count) {
  Masks alone = masks;
  alone.options.pooling = Pooling::per_sample;
  alone.options.reduction = Reduction::none;
  alone.options.absent = Absent::nan;
  // The IoU of a mask with itself is NaN for just the classes that it lacks.
  const auto own_iou = [&](const Planes& labels) {
    Masks same = alone;
    same.options.pred = same.options.target = {
        masks.options.task == Task::multiclass ? Form::index : Form::one_hot, Channels::first};
    same.pred = same.target = mask_of(labels, Channels::first, i64);
    return reference_scores(same).iou;
  };
  const Planes truth = target_labels(masks);
  std::vector<Planes> sides = {truth};
  for (const double cut : cuts_for(masks, supports)) {
    Planes& predicted = sides.emplace_back(predicted_labels(masks, cut));
    for (size_t index = 0; index < truth.values.size(); ++index) {
      if (static_cast<int64_t>(truth.values[index]) == masks.options.ignore_index) {
        predicted.values[index] = truth.values[index];
      }
    }
  }
  std::vector<bool> defined(count, truth.batch > 0);
  for (const Planes& labels : sides) {
    const Array iou = own_iou(labels);
    const std::vector<double> values = iou.reals();
    const auto classes = static_cast<size_t>(iou.size(1));
    for (size_t index = 0; index < values.size(); ++index) {
      const size_t position = masks.options.reduction == Reduction::none ? index : index / classes;
      if (std::isnan(values[index])) defined[position % count] = false;
    }
  }
  return defined;
}

/// Whether a loss of these masks may be a mean over no pixel.
bool may_average_nothing(const Masks& masks) {
  const Planes labels = target_labels(masks);
  const auto is_ignored_label = [&](double label) {
    return static_cast<int64_t>(label) == masks.options.ignore_index;
  };
  const int64_t group = masks.options.pooling == Pooling::batch ? std::ssize(labels.values)
                                                                : labels.channels * labels.pixels;
  for (auto start = labels.values.begin(); start != labels.values.end(); start += group) {
    if (std::all_of(start, start + group, is_ignored_label)) return true;
  }
  return labels.values.empty();
}

/// Whether the prediction is infinitely sure somewhere, which may cost an infinite loss.
bool is_certain(const Masks& masks) {
  const bool are_logits = masks.options.pred.form == Form::logits;
  return std::ranges::any_of(masks.pred.reals(), [&](double value) {
    return are_logits ? std::abs(value) > 8 : value < tiny_of(masks.pred.dtype()) || value == 1;
  });
}

/// `masks` with a confident prediction of each label plus `shift`.
Masks predicting(Masks masks, int64_t shift) {
  const Options& options = masks.options;
  const Form form = options.pred.form;
  const int64_t count = 1 + highest_label(form, masks.pred.dtype(), options);
  Planes labels = target_labels(masks);
  for (double& label : labels.values) {
    const auto truth = static_cast<int64_t>(label);
    label = truth == options.ignore_index ? 0 : static_cast<double>((truth + shift) % count);
  }
  Planes planes = encode(labels, holds_scores(form) ? Form::one_hot : form, options);
  for (double& value : planes.values) {
    if (form == Form::logits) value = (16 * value) - 8;
    if (form == Form::probabilities)
      value = ((15 * value) + (1.0 / static_cast<double>(count))) / 16;
  }
  masks.pred = mask_of(planes, options.pred.channels, masks.pred.dtype());
  return masks;
}

}  // namespace

void distance_in_range(const Masks& masks, const Target& target) {
  const std::vector<double> distances = score(masks, target).other.reals();
  const std::vector<bool> defined = are_defined(masks, target.supports, distances.size());
  for (size_t index = 0; index < distances.size(); ++index) {
    if (!defined[index] || (std::isfinite(distances[index]) && distances[index] >= 0)) continue;
    fail("distance", fmt::format("got {} for classes that both masks have", distances[index]));
  }
}

void perfect_distance(const Masks& masks, const Target& target) {
  const Array result = score(masks, target).other;
  const std::vector<double> distances = result.reals();
  const std::vector<bool> defined = are_defined(masks, target.supports, distances.size());
  assume(std::ranges::count(defined, true) > 0);
  const double most = tolerance_of(result, masks, target.supports).absolute;
  for (size_t index = 0; index < distances.size(); ++index) {
    if (!defined[index] || std::abs(distances[index]) <= most) continue;
    fail("distance", fmt::format("got {} for a perfect prediction, want 0", distances[index]));
  }
}

void loss_in_range(const Masks& masks, const Target& target) {
  for (const double loss : score(masks, target).other.reals()) {
    if (std::isfinite(loss) || (std::isnan(loss) ? may_average_nothing(masks) : is_certain(masks)))
      continue;
    fail("loss", fmt::format("got {}, want a finite loss", loss));
  }
}

void right_beats_wrong(const Masks& masks, const Target& target) {
  assume(!may_average_nothing(masks));
  const Masks all_right = predicting(masks, 0);
  const Masks all_wrong = predicting(masks, 1);
  const Array result = score(all_right, target).other;
  const std::vector<double> right = result.reals();
  const std::vector<double> wrong = score(all_wrong, target).other.reals();
  // A loss may skip the classes that the target lacks.
  const std::vector<bool> defined = are_defined(all_right, target.supports, right.size());
  const bool can_be_wrong = all_right.pred.reals() != all_wrong.pred.reals();
  const Tolerance tolerance = tolerance_of(result, masks, target.supports);
  for (size_t index = 0; index < right.size(); ++index) {
    const double slack = tolerance.absolute + (tolerance.relative * std::abs(wrong[index]));
    if (defined[index] && can_be_wrong ? !(right[index] < wrong[index])
                                       : right[index] > wrong[index] + slack) {
      fail("loss", fmt::format("got {:.6g} when sure of the right label at every pixel, and {:.6g} "
                               "when sure of a wrong one",
                               right[index], wrong[index]));
    }
  }
}

void loss_gradient(const Masks& masks, const Target& target) {
  assume(!may_average_nothing(masks));
  const Array gradient = target.gradient(clone(masks));
  if (!gradient.defined()) fail("no_gradient", "no gradient reaches the prediction");
  if (!is_certain(masks)) expect_finite("gradient", gradient);
  const Planes planes = planes_of(gradient, masks.options.pred.channels);
  const Planes labels = target_labels(masks);
  planes.for_each_pixel([&](int64_t sample, int64_t pixel) {
    for (int64_t channel = 0; channel < planes.channels; ++channel) {
      const double value = planes.at(sample, channel, pixel);
      if (std::abs(value) > 0 && is_ignored(labels, sample, channel, pixel, masks.options)) {
        fail("ignored", fmt::format("pixel {} of sample {} is ignored, but its gradient is {:.6g}",
                                    pixel, sample, value));
      }
    }
  });
}

}  // namespace sf::segment
