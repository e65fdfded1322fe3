#include "properties/segmentation/prediction.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "properties/segmentation/labels.h"

namespace sf::segment {
namespace {

/// Nonzero for each label that the prediction need not get right.
Planes draw_free_labels(Source& src, const Planes& truth, bool perfect) {
  Planes free(truth, truth.channels);
  if (perfect) return free;
  if (src.flag("mostly_right")) {
    free.values = src.array("mistakes", boolean, truth.shape).reals();
  } else {
    std::ranges::fill(free.values, 1);
  }
  return free;
}

Planes draw_labels(Source& src, const Planes& truth, const PredictionPlan& plan) {
  if (plan.perfect) return truth;
  const int64_t highest = highest_label(plan.options.pred.form, plan.dtype, plan.options);
  Planes labels(truth.shape,
                src.array("pred", i64, truth.shape, Values::between(0, highest)).reals());
  const Planes free = draw_free_labels(src, truth, false);
  for (size_t index = 0; index < labels.values.size(); ++index) {
    if (free.values[index] == 0) {
      labels.values[index] = std::min(truth.values[index], static_cast<double>(highest));
    }
  }
  return labels;
}

void normalise(Planes& weights, DType dtype) {
  weights.for_each_pixel([&](int64_t sample, int64_t pixel) {
    double total = 0;
    for (int64_t channel = 0; channel < weights.channels; ++channel) {
      total += weights.at(sample, channel, pixel);
    }
    for (int64_t channel = 0; channel < weights.channels; ++channel) {
      double& weight = weights.at(sample, channel, pixel);
      weight = round_to(dtype, total > 0 ? weight / total : 1.0 / weights.channels);
    }
  });
}

Planes draw_scores(Source& src, Shape shape, const PredictionPlan& plan) {
  shape[1] = plan.options.classes;
  if (plan.options.pred.form == Form::probabilities) {
    Planes scores(shape, src.array("pred", plan.dtype, shape, Values::between(0, 1)).reals());
    if (plan.options.task == Task::multiclass) normalise(scores, plan.dtype);
    return scores;
  }
  const bool extreme = plan.supports.extreme_logits && src.flag("extreme_logits");
  Planes scores(shape,
                src.array("pred", plan.dtype, shape, extreme ? Values::any() : Values{}).reals());
  // No convention says which class a NaN is, whereas -inf is how a class is ruled out.
  std::ranges::replace_if(scores.values, [](double score) { return std::isnan(score); }, -HUGE_VAL);
  return scores;
}

/// If another class scores as high as `chosen`, makes the pixel one-hot.
void break_tie(Planes& scores, int64_t sample, int64_t pixel, int64_t chosen) {
  int64_t at_the_top = 0;
  for (int64_t channel = 0; channel < scores.channels; ++channel) {
    if (scores.at(sample, channel, pixel) == scores.at(sample, chosen, pixel)) ++at_the_top;
  }
  for (int64_t channel = 0; at_the_top > 1 && channel < scores.channels; ++channel) {
    scores.at(sample, channel, pixel) = channel == chosen ? 1 : 0;
  }
}

void correct_winners(Planes& scores, const Planes& truth, const Planes& free, Ties ties) {
  scores.for_each_pixel([&](int64_t sample, int64_t pixel) {
    const bool is_free = free.at(sample, 0, pixel) != 0;
    if (is_free && ties == Ties::first) return;
    const int64_t best = winner(scores, sample, pixel);
    const int64_t chosen = is_free ? best : static_cast<int64_t>(truth.at(sample, 0, pixel));
    std::swap(scores.at(sample, best, pixel), scores.at(sample, chosen, pixel));
    break_tie(scores, sample, pixel, chosen);
  });
}

void correct_sides(Planes& scores, const Planes& truth, const Planes& free,
                   const PredictionPlan& plan) {
  const Boundary boundary = boundary_of(plan.options, plan.dtype, plan.supports);
  const bool is_logit = plan.options.pred.form == Form::logits;
  const double surely_on = is_logit ? 8 : 1;
  const double surely_off = is_logit ? -8 : 0;
  for (size_t index = 0; index < scores.values.size(); ++index) {
    const bool is_on = truth.values[index] != 0;
    double& score = scores.values[index];
    const double margin = is_on ? score - boundary.value : boundary.value - score;
    if (free.values[index] == 0 && margin <= boundary.rounding) {
      score = is_on ? surely_on : surely_off;
    }
  }
}

}  // namespace

int64_t highest_label(Form form, DType dtype, const Options& options) {
  const int64_t last = label_count(options) - 1;
  return form == Form::index ? std::min(last, largest_label(dtype)) : last;
}

Planes draw_prediction(Source& src, const Planes& truth, const PredictionPlan& plan) {
  const Form form = plan.options.pred.form;
  // Dims even of a case that does not draw them.
  src.note("mostly_right", 0);
  src.note("extreme_logits", 0);
  if (!holds_scores(form)) return encode(draw_labels(src, truth, plan), form, plan.options);
  Planes scores = draw_scores(src, truth.shape, plan);
  const Planes free = draw_free_labels(src, truth, plan.perfect);
  if (plan.options.task == Task::multiclass) {
    correct_winners(scores, truth, free, plan.supports.ties);
  } else {
    correct_sides(scores, truth, free, plan);
  }
  return scores;
}

}  // namespace sf::segment
