#include "fuzz/checks/tolerance/model.h"

#include <algorithm>

#include "fuzz/property/large.h"

namespace sf::checks {
namespace {

constexpr int64_t last_f32_count = 1 << 24;

/// Its values are simple, unlike those of an ordinary case that has large weights.
bool is_very_large_and_long(const Comparison& comparison) {
  return runner::is_case_very_large && count_elements(comparison.arguments) > last_f32_count;
}

}  // namespace

ToleranceModel::ToleranceModel(const Comparison& comparison, DType precision,
                               std::vector<Suspect>& suspects)
    : comparison_(comparison),
      precision_(precision),
      epsilon_(epsilon_of(precision)),
      is_whole_(!is_floating(comparison.got.dtype())),
      can_nudge_(has_reals(comparison.arguments)),
      ordinary_(comparison),
      suspects_(suspects) {}

// The cheap steps come first. The last ones use the moves and the size that the others measured.
Jumps ToleranceModel::run() {
  if (has_stuck_count()) return jumps_;
  drop_what_nudges_move(2);
  if (is_plainly_wrong()) return jumps_;
  if (!is_whole_) {
    drop_small_beside_ordinary_size();
    drop_small_beside_other_size();
    drop_zeros_of_a_table();
    drop_vanished_gradients();
    drop_errors_of_the_reference();
    drop_overflows_of_partial_sums();
  }
  drop_what_nudges_move(16);
  drop_what_long_nudges_move();
  if (!is_whole_ && !is_far_off()) {
    // The first time, this may have given up.
    drop_small_beside_ordinary_size();
    drop_noise();
    drop_errors_of_long_sums();
    drop_errors_of_a_last_subtraction();
    drop_what_a_bias_rounds();
  }
  if (!is_whole_) drop_roundings_of_cancelling_terms();
  return jumps_;
}

// A float32 sum of like terms stops at a power of two, once it has taken 2^24 of them.
bool ToleranceModel::has_stuck_count() const {
  return is_very_large_and_long(comparison_) &&
         std::ranges::any_of(suspects_, [](const Suspect& one) {
           int exponent = 0;
           return one.got >= last_f32_count && one.want > one.got && one.want < HUGE_VAL &&
                  std::frexp(one.got, &exponent) == 0.5;
         });
}

// On a very large case the other steps would take a minute to agree. It has lost part of a sum, as
// a mean does whose count sticks, or it has wrong elements in an output of a known size.
bool ToleranceModel::is_plainly_wrong() {
  if (comparison_.rules.is_gradient || jumps_.is_met || suspects_.empty() ||
      !is_very_large_and_long(comparison_)) {
    return false;
  }
  const auto is_far = [&](const Suspect& one) {
    return one.error > std::max(std::max(std::abs(one.want), size_of(one)) / 16, 64 * one.move);
  };
  const auto is_a_part = [](const Suspect& one) { return one.error <= std::abs(one.want) / 2; };
  if (!std::ranges::all_of(suspects_, is_far)) return false;
  if (is_whole_) return true;
  ordinary_.next();
  const bool is_size_known = ordinary_.is_sampled() && ordinary_.size() > 0;
  return std::ranges::all_of(suspects_, is_far) &&
         (is_size_known || std::ranges::all_of(suspects_, is_a_part));
}

double ToleranceModel::gap(double one, double other) const {
  return distance(one, other, is_whole_ ? f64 : comparison_.got.dtype());
}

bool ToleranceModel::has_finite_error() const {
  return std::ranges::any_of(suspects_, [](const Suspect& one) { return one.error < HUGE_VAL; });
}

std::vector<int64_t> ToleranceModel::positions() const {
  std::vector<int64_t> all;
  std::ranges::transform(suspects_, std::back_inserter(all), &Suspect::position);
  return all;
}

bool ToleranceModel::is_far_off() const {
  if (comparison_.rules.is_gradient || !ordinary_.is_sampled() || ordinary_.is_constant())
    return false;
  const auto far = std::ranges::count_if(suspects_, [&](const Suspect& one) {
    return one.error > std::max(noise_limit(one), size_of(one) / 4);
  });
  return far >= 64 && 2 * far > std::ssize(suspects_);
}

double ToleranceModel::size_of(const Suspect& suspect) const {
  return is_whole_ ? 0 : std::max({suspect.size, ordinary_.size(), other_size_});
}

bool ToleranceModel::is_jump(const Suspect& suspect, double move) const {
  return move > std::cbrt(epsilon_) * size_of(suspect);
}

// Half precision has few digits to spare.
double ToleranceModel::margin() const { return is_half(precision_) ? 2 : 4; }
double ToleranceModel::noise_factor() const { return is_half(precision_) ? 4 : 16; }

double ToleranceModel::noise_limit(const Suspect& suspect) const {
  const bool is_slope = is_steady_.value_or(true) && !is_jump(suspect, suspect.move);
  return noise_factor() * std::max(usual_error(precision_) * size_of(suspect),
                                   is_slope ? margin() * suspect.move : 0);
}

}  // namespace sf::checks
