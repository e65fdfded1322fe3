// Errors that are small beside what the output ordinarily is, and those of the reference itself.
#include <algorithm>

#include "fuzz/checks/tolerance/model.h"

namespace sf::checks {
namespace {

/// Whether the error on ordinary values stays from a point to its neighbour, unlike a rounding.
bool has_smooth_error(const Comparison& comparison, const std::vector<int64_t>& positions) {
  double total = 0;
  double change = 0;
  for (uint64_t trial = 0; trial < 8; ++trial) {
    const Arguments arguments = ordinary(comparison.arguments, is_floating, trial);
    const std::vector<double> here = errors_for(comparison, arguments);
    const std::vector<double> nearby =
        errors_for(comparison, nudged(arguments, Nudge::neighbour, f32, 2 * trial));
    if (here.empty() || nearby.empty()) return false;
    for (const int64_t position : positions) {
      total += std::abs(here[position]);
      change += std::abs(here[position] - nearby[position]);
    }
  }
  return change < total / 64;
}

}  // namespace

// Cancellation inside the function, as in 1 - cos(x), leaves an error of the size that the output
// ordinarily has.
void ToleranceModel::drop_small_beside_ordinary_size() {
  const double rounding = usual_error(precision_);
  const auto may_gain = [&](const Suspect& one) {
    return one.error <= rounding * ordinary_.size() && !stays_when_widened(one);
  };
  while (ordinary_.trials() < OrdinaryValues::most_trials && has_finite_error() &&
         (!ordinary_.is_sampled() || std::ranges::any_of(suspects_, may_gain))) {
    const std::vector<double> values = ordinary_.next();
    for (Suspect& suspect : suspects_) {
      const double size = values.empty() ? 0 : std::abs(values[suspect.position]);
      if (std::isfinite(size)) suspect.largest = std::max(suspect.largest, size);
    }
    if (is_far_off()) return;
    if (!ordinary_.is_sampled()) continue;
    // An element that is always small is not measured by its larger neighbours.
    std::erase_if(suspects_, [&](const Suspect& one) {
      return (comparison_.rules.is_gradient || one.error <= 2 * rounding * one.largest) &&
             may_gain(one);
    });
  }
}

void ToleranceModel::drop_small_beside_other_size() {
  if (!comparison_.other_size || !has_finite_error()) return;
  other_size_ = comparison_.other_size();
  const double allowed = usual_error(precision_) * other_size_;
  std::erase_if(suspects_, [&](const Suspect& one) { return one.error <= allowed; });
}

// A function may be saturated on all ordinary values, as the sigmoid of a maximum is. Its gradient
// is then what rounding leaves of the size that it has on smaller ones.
void ToleranceModel::drop_vanished_gradients() {
  if (!comparison_.rules.is_gradient || !has_finite_error()) return;
  double largest = 0;
  for (const double value : wanted_for(comparison_, small(comparison_.arguments, 8))) {
    if (std::isfinite(value)) largest = std::max(largest, std::abs(value));
  }
  // The incoming gradient was divided too.
  const double vanished = 8 * usual_error(precision_) * largest;
  std::erase_if(suspects_, [&](const Suspect& one) {
    return std::abs(one.want) <= vanished && std::abs(one.got) <= std::abs(one.want) / 2;
  });
}

// A wrong formula can be as small as cancellation. But its error is still there when both functions
// are given a wider dtype.
bool ToleranceModel::stays_when_widened(const Suspect& suspect) {
  if (!comparison_.rules.has_reference || precision_ == f64) return false;
  const DType wide = is_half(precision_) ? f32 : f64;
  if (!wide_errors_) {
    wide_errors_.emplace();
    const auto is_narrow = [&](DType dtype) { return epsilon_of(dtype) > epsilon_of(wide); };
    const Comparison other = widened(comparison_, wide);
    const auto is_wide = [&](const Array& one) {
      return one.defined() && !is_narrow(one.dtype()) && one.shape() == comparison_.want.shape();
    };
    if (has_array(comparison_.arguments, is_narrow) && is_wide(other.got) && is_wide(other.want)) {
      std::ranges::transform(other.got.reals(), other.want.reals(),
                             std::back_inserter(*wide_errors_), std::minus());
    }
    // Many functions compute in float32 whatever they are given, and so cancel just the same.
    if (wide == f64 && !wide_errors_->empty() &&
        OrdinaryValues(other).errors().spread > epsilon_of(f32) / 32 &&
        !has_smooth_error(other, positions())) {
      wide_errors_->clear();
    }
  }
  if (wide_errors_->empty()) return false;
  const double error = (*wide_errors_)[suspect.position];
  return std::abs(error) > usual_error(wide) * size_of(suspect) &&
         std::abs(error - (suspect.got - suspect.want)) < suspect.error / 4;
}

void ToleranceModel::drop_errors_of_the_reference() {
  if (suspects_.empty() || !comparison_.rules.has_reference || precision_ == f64 ||
      !has_array(comparison_.arguments, is_floating)) {
    return;
  }
  const std::vector<double> precise = wanted_for(comparison_, widened(comparison_.arguments, f64));
  if (precise.empty()) return;
  std::erase_if(suspects_, [&](const Suspect& one) {
    const double truth = precise[one.position];
    if (!std::isfinite(truth)) return false;
    const double own_error = gap(one.want, truth);
    const double allowed = usual_error(precision_) * std::max(std::abs(truth), one.size);
    return gap(one.got, truth) <= allowed + (own_error <= noise_limit(one) ? own_error : 0);
  });
}

}  // namespace sf::checks
