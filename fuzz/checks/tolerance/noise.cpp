// Rounding errors change from point to point, and a wrong formula's error stays.
#include <algorithm>
#include <bit>

#include "fuzz/checks/tolerance/model.h"

namespace sf::checks {
namespace {

/// The greatest power of two of which it is a multiple.
double last_digit_of(double value) {
  if (value == 0 || !std::isfinite(value)) return HUGE_VAL;
  const int exponent = std::ilogb(value) - 52;
  return std::ldexp(
      1.0,
      exponent + std::countr_zero(static_cast<uint64_t>(std::ldexp(std::abs(value), -exponent))));
}

}  // namespace

void ToleranceModel::drop_noise() {
  constexpr uint64_t usual_neighbours = 8;
  if (!can_nudge_ || suspects_.empty()) return;
  const auto is_limited = [&](const Suspect& one) { return one.error <= noise_limit(one); };
  double most = 0;
  if (comparison_.rules.is_gradient) {
    most = drop_bias_of_a_gradient();
  } else if (ordinary_.is_constant() && !std::ranges::all_of(suspects_, is_limited) &&
             is_repeatable()) {
    most = drop_noise_around_a_constant();
  }
  const auto may_be_noise = [&](const Suspect& one) {
    return is_limited(one) || one.error <= most;
  };
  const size_t at_first = suspects_.size();
  for (uint64_t trial = 0; trial < 4 * usual_neighbours; ++trial) {
    // Noise of one last digit can repeat by chance: in a few of many elements, or around zero.
    const auto is_around_zero = [](const Suspect& one) {
      return std::abs(one.want) < one.error / 1024;
    };
    if (trial >= usual_neighbours && 4 * suspects_.size() > at_first &&
        !std::ranges::all_of(suspects_, is_around_zero)) {
      return;
    }
    if (std::ranges::none_of(suspects_, may_be_noise)) return;
    visit_neighbour(trial);
    std::erase_if(suspects_, [&](const Suspect& one) {
      return may_be_noise(one) && one.error <= 2 * one.jitter;
    });
  }
}

// A backward pass works from rounded results, which errs the same way all around a saturated point.
// That is allowed to one which is accurate on ordinary values. Returns the most that noise may be.
double ToleranceModel::drop_bias_of_a_gradient() {
  const double usual = usual_error(precision_);
  const auto [spread, bias] = ordinary_.errors(other_size_);
  if (spread <= usual && bias <= usual)
    std::erase_if(suspects_, [&](const Suspect& one) { return one.error <= noise_limit(one); });
  // At kinks, ties and constant rows, a right gradient may be anything. But one that is coarse on
  // ordinary values is not right, unless it is all noise there, as for a norm of one element.
  const bool has_digits = other_size_ > 0 && ordinary_.size() > other_size_ / 16;
  const bool is_coarse = !is_half(precision_) && has_digits && spread > 2 * usual;
  return !suspects_.empty() && !is_coarse && is_repeatable() ? HUGE_VAL : 0;
}

// A constant, such as the log-softmax of one class, has no scale but the noise that the function
// shows on ordinary values. Returns the most that noise may be here, where terms may be alike.
double ToleranceModel::drop_noise_around_a_constant() {
  const double noise = ordinary_.noise(precision_, positions());
  std::erase_if(suspects_, [&](const Suspect& one) { return one.error <= noise_factor() * noise; });
  return 4096 * noise;
}

void ToleranceModel::visit_neighbour(uint64_t trial) {
  const Nudge kind = comparison_.rules.is_gradient ? Nudge::off_ties : Nudge::neighbour;
  const std::vector<double> errors =
      errors_for(comparison_, nudged(comparison_.arguments, kind, precision_, 2 * trial));
  for (Suspect& suspect : suspects_) {
    if (errors.empty() || !std::isfinite(errors[suspect.position])) continue;
    const double change = std::abs(errors[suspect.position] - (suspect.got - suspect.want));
    suspect.jitter = suspect.error == HUGE_VAL ? HUGE_VAL : std::max(suspect.jitter, change);
  }
}

// Unwritten memory and races jitter too, but they do so at one point as well.
bool ToleranceModel::is_repeatable() {
  const std::vector<double> again = got_for(comparison_, comparison_.arguments);
  return !again.empty() && is_steady() && std::ranges::all_of(suspects_, [&](const Suspect& one) {
    return gap(again[one.position], one.got) <= noise_limit(one);
  });
}

// A sum of n like terms can round the same way n times. That is allowed to a function which is
// accurate on ordinary values, where the roundings cancel.
void ToleranceModel::drop_errors_of_long_sums() {
  const double rounding = std::min(epsilon_, epsilon_of(f32)) / 2;
  const auto within = [&](double terms) {
    return [&, terms](const Suspect& one) {
      const double slope = is_jump(one, one.move) ? 0 : one.move / (4 * epsilon_);
      return one.error <= terms * rounding * std::max(size_of(one), slope) &&
             !stays_when_widened(one);
    };
  };
  // Beyond this, a sum has lost a sixteenth of itself, which is no rounding.
  constexpr double most_terms = 0x1p20;
  const double elements = std::min(static_cast<double>(count_elements(comparison_.arguments)),
                                   precision_ == f64 ? HUGE_VAL : most_terms);
  if (suspects_.empty() || !std::ranges::all_of(suspects_, within(elements))) return;
  const double terms = std::min(ordinary_.fan_in(), elements);
  if (std::ranges::none_of(suspects_, within(terms))) return;
  const auto [spread, bias] = ordinary_.errors();
  const double usual = usual_error(precision_);
  const double at_random = std::sqrt(terms) * rounding;
  if (spread > usual + at_random || bias > std::min(usual + (at_random / 4), 8 * usual)) return;
  std::erase_if(suspects_, within(terms));
}

// A loss such as 1 - score may be small at every input. It then always ends at the last digit of
// the larger term, and is off by about that digit, the same way at all points nearby.
void ToleranceModel::drop_errors_of_a_last_subtraction() {
  constexpr uint64_t trials = 8;
  const auto may_be = [&](const Suspect& one) {
    return one.error <= noise_limit(one) && one.error <= 2 * last_digit_of(one.got) &&
           !stays_when_widened(one);
  };
  if (suspects_.empty() || !can_nudge_ || !std::ranges::all_of(suspects_, may_be)) return;
  std::vector<std::vector<double>> results;
  while (results.size() < trials) {
    results.push_back(
        got_for(comparison_, ordinary(comparison_.arguments, is_floating, results.size())));
    if (results.back().empty()) return;
  }
  std::erase_if(suspects_, [&](const Suspect& one) {
    double digit = last_digit_of(one.got);
    for (const std::vector<double>& values : results)
      digit = std::min(digit, last_digit_of(values[one.position]));
    return one.error >= digit / 16 && one.error <= 2 * digit;
  });
}

}  // namespace sf::checks
