#include "properties/segmentation/reference.h"

#include <cmath>
#include <limits>
#include <span>

#include "properties/segmentation/labels.h"

namespace sf::segment {
namespace {

constexpr double undefined = std::numeric_limits<double>::quiet_NaN();

/// The pixels of one class.
struct Tally {
  double in_both = 0;
  double in_pred = 0;
  double in_target = 0;
};

using Ratio = double (*)(const Tally&);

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

double score_of(const Tally& tally, Ratio ratio, Absent absent) {
  if (tally.in_target == 0 && absent == Absent::nan_unless_in_target) return undefined;
  if (tally.in_target + tally.in_pred > 0) return ratio(tally);
  if (absent == Absent::nan) return undefined;
  return absent == Absent::one ? 1 : 0;
}

double reduced_score(std::span<const Tally> classes, Ratio ratio, const Options& options) {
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
Array scores_of(std::span<const Tally> tallies, Ratio ratio, const Options& options,
                int64_t batch) {
  std::vector<double> scores;
  if (options.reduction == Reduction::none) {
    for (const Tally& tally : tallies) scores.push_back(score_of(tally, ratio, options.absent));
  } else {
    for (size_t first = 0; first < tallies.size(); first += options.classes) {
      scores.push_back(reduced_score(tallies.subspan(first, options.classes), ratio, options));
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
  return Array::from_reals(f64, shape, scores);
}

}  // namespace

Shape confusion_shape(const Options& options, int64_t batch) {
  Shape shape = options.task == Task::multiclass ? Shape{options.classes, options.classes}
                                                 : Shape{options.classes, 2, 2};
  if (options.pooling != Pooling::batch) shape.insert(shape.begin(), batch);
  return shape;
}

Shape score_shape(const Options& options, int64_t batch) {
  Shape shape;
  if (options.pooling == Pooling::per_sample) shape.push_back(batch);
  if (options.reduction == Reduction::none) shape.push_back(options.classes);
  return shape;
}

Scores reference_scores(const Masks& masks, const Supports& supports) {
  return reference_scores_at(masks, cuts_for(masks, supports).front());
}

Scores reference_scores_at(const Masks& masks, double cut) {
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
  return {.confusion = Array::from_integers(i64, shape, confusion),
          .iou = scores_of(tallies, iou_of, options, target.batch),
          .dice = scores_of(tallies, dice_of, options, target.batch)};
}

}  // namespace sf::segment
