#include "properties/segmentation/reference.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <optional>
#include <span>

namespace sf::segment {
namespace {

Shape confusion_shape(const Options& options, int64_t batch) {
  Shape shape = options.task == Task::multiclass ? Shape{options.classes, options.classes}
                                                 : Shape{options.classes, 2, 2};
  if (options.pooling != Pooling::batch) shape.insert(shape.begin(), batch);
  return shape;
}

Shape score_shape(const Options& options, int64_t batch) {
  Shape shape;
  if (options.pooling == Pooling::per_sample) shape.push_back(batch);
  if (options.reduction == Reduction::none)
    shape.push_back(options.classes - (options.background ? 0 : 1));
  return shape;
}

constexpr double undefined = std::numeric_limits<double>::quiet_NaN();

/// The pixels of one class.
struct Tally {
  double in_both = 0;
  double in_pred = 0;
  double in_target = 0;
};

using Formula = double (*)(const Tally&);

double iou_of(const Tally& tally) {
  return tally.in_both / (tally.in_pred + tally.in_target - tally.in_both);
}

double dice_of(const Tally& tally) { return 2 * tally.in_both / (tally.in_pred + tally.in_target); }

class Mean {
 public:
  void add(double value, double weight = 1) {
    if (std::isnan(value)) return;
    sum_ += value * weight;
    weight_ += weight;
  }
  double value() const { return weight_ > 0 ? sum_ / weight_ : undefined; }

 private:
  double sum_ = 0;
  double weight_ = 0;
};

double score_of(const Tally& tally, Formula ratio, Absent absent) {
  if (tally.in_target == 0 && absent == Absent::nan_unless_in_target) return undefined;
  if (tally.in_target + tally.in_pred > 0) return ratio(tally);
  if (absent == Absent::nan) return undefined;
  return absent == Absent::one ? 1 : 0;
}

double reduced_score(std::span<const Tally> classes, Formula ratio, const Options& options) {
  Tally total;
  Mean mean;
  for (const Tally& tally : classes) {
    total.in_both += tally.in_both;
    total.in_pred += tally.in_pred;
    total.in_target += tally.in_target;
    mean.add(score_of(tally, ratio, options.absent),
             options.reduction == Reduction::weighted ? tally.in_target : 1);
  }
  return options.reduction == Reduction::micro ? score_of(total, ratio, options.absent)
                                               : mean.value();
}

/// `tallies` holds every class of one group of samples after another.
Array scores_of(std::span<const Tally> tallies, Formula ratio, const Options& options,
                int64_t batch, double nan_as) {
  std::vector<double> scores;
  for (size_t first = 0; first < tallies.size(); first += options.classes) {
    const auto scored = tallies.subspan(first, options.classes).subspan(options.background ? 0 : 1);
    if (options.reduction == Reduction::none) {
      for (const Tally& tally : scored) scores.push_back(score_of(tally, ratio, options.absent));
    } else {
      scores.push_back(reduced_score(scored, ratio, options));
    }
  }
  const Shape shape = score_shape(options, batch);
  if (options.pooling == Pooling::sample_mean) {
    std::vector<Mean> means(numel(shape));
    for (size_t index = 0; index < scores.size(); ++index) {
      means[index % means.size()].add(scores[index]);
    }
    scores.clear();
    for (const Mean& mean : means) scores.push_back(mean.value());
  }
  std::ranges::replace_if(scores, [](double score) { return std::isnan(score); }, nan_as);
  return Array::from_reals(f64, shape, scores);
}

/// With one of `cuts_for(masks, supports)`.
Scores reference_scores_at(const Masks& masks, const Supports& supports, double cut) {
  const Options& options = masks.options;
  const Planes target = target_labels(masks);
  const Planes pred = predicted_labels(masks, cut);
  const int64_t labels = label_count(options);
  const bool is_pooled = options.pooling == Pooling::batch;
  const Shape shape = confusion_shape(options, target.batch);
  std::vector<int64_t> confusion(numel(shape));
  std::vector<Tally> tallies((is_pooled ? 1 : target.batch) * options.classes);

  target.for_each_pixel([&](int64_t sample, int64_t pixel) {
    const int64_t group = is_pooled ? 0 : sample;
    Tally* classes = &tallies[group * options.classes];
    for (int64_t channel = 0; channel < target.channels; ++channel) {
      const auto truth = static_cast<int64_t>(target.at(sample, channel, pixel));
      const auto guess = static_cast<int64_t>(pred.at(sample, channel, pixel));
      if (truth == options.ignore_index) continue;
      const int64_t matrix = (group * target.channels) + channel;
      ++confusion[(((matrix * labels) + truth) * labels) + guess];
      if (options.task == Task::multiclass) {
        classes[truth].in_target += 1;
        classes[guess].in_pred += 1;
        classes[truth].in_both += truth == guess ? 1 : 0;
      } else {
        classes[channel].in_target += truth;
        classes[channel].in_pred += guess;
        classes[channel].in_both += truth * guess;
      }
    }
  });
  const double nan_as = supports.nan_as.value_or(undefined);
  return {.confusion = Array::from_integers(i64, shape, confusion),
          .iou = scores_of(tallies, iou_of, options, target.batch, nan_as),
          .dice = scores_of(tallies, dice_of, options, target.batch, nan_as)};
}

/// A score may have been rounded to a mask's own dtype, and then be returned in a wider one. Its
/// digits show that, unless it is a mean of such scores.
DType coarsest_dtype(const Array& ratio, const Masks& masks, bool is_mean) {
  DType found = ratio.dtype();
  for (const DType dtype : {masks.pred.dtype(), masks.target.dtype()}) {
    const auto fits = [&](double value) {
      return std::isnan(value) || round_to(dtype, value) == value;
    };
    if (epsilon_of(dtype) > epsilon_of(found) &&
        (is_mean || std::ranges::all_of(ratio.reals(), fits)))
      found = dtype;
  }
  return found;
}

/// A loss or a distance sums a term for each element, and may subtract that from 1. A logarithm of
/// a softmax subtracts logits, which differ by up to 16. Sums of 16-bit floats are kept in f32.
Tolerance tolerance_of_sum(const Array& result, const Masks& masks, const Supports& supports) {
  const double working = epsilon_of(supports.precision);
  const double stored =
      std::max({working, epsilon_of(result.dtype()), epsilon_of(masks.pred.dtype())});
  const double error = (32 * stored) + (static_cast<double>(masks.pred.numel()) * working);
  return {.relative = error, .absolute = error + supports.smoothing};
}

}  // namespace

Scores reference_scores(const Masks& masks, const Supports& supports) {
  return reference_scores_at(masks, supports, cuts_for(masks, supports).front());
}

std::vector<Ratio> ratios_of(const Supports& supports) {
  std::vector<Ratio> ratios;
  if (supports.iou) ratios.push_back({"iou", &Scores::iou});
  if (supports.dice) ratios.push_back({"dice", &Scores::dice});
  if (supports.other) {
    constexpr std::array<std::string_view, 3> labels = {"other", "distance", "loss"};
    ratios.push_back({labels.at(static_cast<size_t>(supports.other_is)), &Scores::other});
  }
  return ratios;
}

Masks clone(const Masks& masks) {
  Masks copy{masks.pred.clone(), masks.target.clone(), masks.options};
  copy.options.palette = masks.options.palette.clone();
  return copy;
}

void expect_shapes(const Scores& scores, const Masks& masks, const Supports& supports) {
  const int64_t batch = masks.pred.size(0);
  if (supports.confusion) {
    expect_shape("confusion", scores.confusion, confusion_shape(masks.options, batch));
  }
  for (const auto& [label, member] : ratios_of(supports)) {
    expect_shape(label, scores.*member, score_shape(masks.options, batch));
  }
}

Scores score(const Masks& masks, const Target& target) {
  Scores scores = target.score(clone(masks));
  expect_shapes(scores, masks, target.supports);
  return scores;
}

Tolerance tolerance_of(const Array& ratio, const Masks& masks, const Supports& supports) {
  if (supports.other_is != Kind::overlap) return tolerance_of_sum(ratio, masks, supports);
  const Options& options = masks.options;
  int64_t terms = 0;
  if (options.reduction != Reduction::none) terms += options.classes;
  if (options.pooling == Pooling::sample_mean) terms += masks.pred.size(0);
  const double working = epsilon_of(supports.precision);
  const DType rounded_to = coarsest_dtype(ratio, masks, /*is_mean=*/terms > 0);
  const double returned = epsilon_of(rounded_to);
  // No term is negative, so nothing cancels and the error is relative, down to the subnormals.
  return {.relative = (4 * std::max(working, returned)) + (static_cast<double>(terms) * working),
          .absolute = supports.smoothing + (returned * tiny_of(rounded_to))};
}

double rounding_of_counts(DType dtype, double largest) {
  return dtype == f32 && largest > static_cast<double>(largest_label(f32)) ? 2 * epsilon_of(f32)
                                                                           : 0;
}

void expect_counts(const Array& got, const Array& want) {
  double largest = 0;
  for (const double count : want.reals()) largest = std::max(largest, count);
  const double rounding = rounding_of_counts(got.dtype(), largest);
  rounding > 0 ? expect_close("confusion", got, want, {.relative = rounding, .absolute = 0})
               : expect_equal("confusion", got, want);
}

void expect_scores(const Scores& got, const Scores& want, const Masks& masks,
                   const Supports& supports) {
  if (supports.confusion && want.confusion.defined()) {
    expect_counts(got.confusion, want.confusion);
  }
  for (const auto& [label, member] : ratios_of(supports)) {
    if (!(want.*member).defined()) continue;
    expect_close(label, got.*member, want.*member, tolerance_of(got.*member, masks, supports));
  }
}

void expect_reference(const Scores& got, const Masks& masks, const Supports& supports) {
  std::optional<Mismatch> at_exact_cut;
  for (const double cut : cuts_for(masks, supports)) {
    try {
      expect_scores(got, reference_scores_at(masks, supports, cut), masks, supports);
      return;
    } catch (const Mismatch& mismatch) {
      if (!at_exact_cut) at_exact_cut = mismatch;
    }
  }
  fail(at_exact_cut->label, at_exact_cut->message);
}

}  // namespace sf::segment
