#include "fuzz/checks/tolerance_model.h"

#include <algorithm>

#include "fuzz/checks/ordinary_values.h"
#include "fuzz/checks/precision.h"

namespace sf::checks {
namespace {

constexpr uint64_t most_nudges = 16;
constexpr uint64_t usual_neighbours = 8;

/// In epsilons of the precision, but for the factors.
struct Limits {
  /// How far a nudge moves an input, and by what factor the moves that it causes are widened.
  double nudge;
  double margin;
  /// A long sum moves a value by more than a nudge does, and so over a threshold further off.
  double long_nudge;
  /// How far a neighbouring point is: far enough that everything rounds anew.
  double reach;
  /// By what factor noise may exceed the other allowances.
  double noise;
};

constexpr Limits half_limits{.nudge = 0.5, .margin = 2, .long_nudge = 4, .reach = 6, .noise = 4};
constexpr Limits full_limits{.nudge = 4, .margin = 4, .long_nudge = 256, .reach = 4096, .noise = 16};

class ToleranceModel {
 public:
  ToleranceModel(const Comparison& comparison, DType precision, std::vector<Suspect>& suspects)
      : comparison_(comparison),
        precision_(precision),
        epsilon_(epsilon_of(precision)),
        limits_(is_half(precision) ? half_limits : full_limits),
        has_floats_(has_array(comparison.arguments, is_floating)),
        ordinary_(comparison),
        suspects_(suspects) {}

  /// Each step only drops suspects, so their order is one of cost alone.
  Jumps run() {
    drop_what_nudges_move(2);
    drop_small_beside_ordinary_size();
    drop_small_beside_other_size();
    drop_errors_of_the_reference();
    drop_what_nudges_move(most_nudges);
    drop_what_long_nudges_move();
    drop_noise();
    drop_errors_of_long_sums();
    return jumps_;
  }

 private:
  std::vector<double> wanted_for(const Arguments& arguments) const {
    return values_of(comparison_.want_for, arguments, comparison_.want);
  }

  double gap(double one, double other) const {
    return distance(one, other, is_floating(comparison_.got.dtype()) ? comparison_.got.dtype() : f64);
  }

  bool has_finite_error() const {
    return std::ranges::any_of(suspects_, [](const Suspect& one) { return one.error < HUGE_VAL; });
  }

  double size_of(const Suspect& suspect) const { return std::max(suspect.size, ordinary_.size()); }

  /// A change this large is a discontinuity, or a slope as steep as one.
  bool is_jump(const Suspect& suspect, double move) const {
    return move == HUGE_VAL || move > std::cbrt(epsilon_) * size_of(suspect);
  }

  double noise_limit(const Suspect& suspect) const {
    const double move = is_steady_.value_or(true) && !is_jump(suspect, suspect.move) ? suspect.move : 0;
    return limits_.noise *
           std::max(usual_error(precision_) * size_of(suspect), limits_.margin * move);
  }

  /// Whether the wanted side gives the same again. If it keeps state, its moves are not rounding.
  bool is_steady() {
    if (!is_steady_) {
      const std::vector<double> again = wanted_for(comparison_.arguments);
      is_steady_ = !again.empty() && std::ranges::all_of(suspects_, [&](const Suspect& one) {
        // Atomic additions differ from call to call, but by less than nudges do.
        const double change = gap(again[one.position], one.want);
        return change == 0 || change <= limits_.noise * usual_error(precision_) * size_of(one) ||
               change < one.move / 8;
      });
    }
    return *is_steady_;
  }

  void nudge(double roundings, uint64_t trial, double Suspect::* move) {
    const std::vector<double> moved =
        wanted_for(nudged(comparison_.arguments, roundings * epsilon_, trial));
    if (moved.empty()) return;
    for (Suspect& suspect : suspects_) {
      double change = gap(moved[suspect.position], suspect.want);
      if (change > 0 && !is_floating(comparison_.got.dtype())) change = HUGE_VAL;
      suspect.*move = std::max(suspect.*move, change);
    }
  }

  /// Drops the suspects whose error is within `allowed(suspect)`, which came from nudges.
  template <class Allowed>
  void drop_moved(const Allowed& allowed) {
    const auto is_covered = [&](const Suspect& one) { return one.error <= allowed(one); };
    const auto is_small = [&](const Suspect& one) {
      return one.error <= limits_.noise * usual_error(precision_) * size_of(one);
    };
    const bool trusts_moves = std::ranges::none_of(suspects_, [&](const Suspect& one) {
      return is_covered(one) && !is_small(one);
    }) || is_steady();
    std::erase_if(suspects_, [&](const Suspect& one) {
      if (!is_covered(one) || !(trusts_moves || is_small(one))) return false;
      jumps_.is_met |= is_jump(one, std::max(one.move, one.long_move));
      if (is_jump(one, one.error)) ++jumps_.elements;
      return true;
    });
  }

  /// Whether many suspects are so far beyond their moves that more trials are wasted. Half precision
  /// has too few values for a few trials to break every tie.
  bool is_hopeless(double Suspect::* move) const {
    const auto unmoved = std::ranges::count_if(
        suspects_, [&](const Suspect& one) { return one.error > 64 * (one.*move); });
    return !is_half(precision_) && unmoved >= 64 && 2 * unmoved > std::ssize(suspects_);
  }

  /// An ill-conditioned problem: any correct code errs as if its inputs were a little off.
  void drop_what_nudges_move(uint64_t trials) {
    for (; has_floats_ && nudges_ < trials && !suspects_.empty(); ++nudges_) {
      if (nudges_ >= 4 && is_hopeless(&Suspect::move)) return;
      nudge(limits_.nudge, nudges_, &Suspect::move);
      drop_moved([&](const Suspect& one) {
        const bool counts = comparison_.rules.excuses_jumps || !is_jump(one, one.move);
        return counts ? limits_.margin * one.move : 0;
      });
    }
  }

  /// Longer nudges reach a threshold that is further off, and tell a steep slope from a jump.
  void drop_what_long_nudges_move() {
    // In half precision they are so long that they would excuse any smooth function.
    if (!has_floats_ || (is_half(precision_) && is_floating(comparison_.got.dtype()))) return;
    const bool excuses_jumps = comparison_.rules.excuses_jumps;
    const auto may_gain = [&](const Suspect& one) {
      return excuses_jumps ? is_jump(one, one.error)
                           : one.error <= limits_.margin * one.move && one.move < HUGE_VAL;
    };
    for (uint64_t trial = 0; trial < most_nudges / 2; ++trial) {
      if (suspects_.empty() || !std::ranges::all_of(suspects_, may_gain)) return;
      if (trial >= 2 && is_hopeless(&Suspect::long_move)) return;
      nudge(limits_.long_nudge, trial, &Suspect::long_move);
      drop_moved([&](const Suspect& one) {
        if (excuses_jumps) return 2 * one.long_move;
        return one.long_move > 4 * one.move ? limits_.margin * one.move : 0;
      });
    }
  }

  /// Cancellation inside the function, as in 1 - cos(x), leaves an error of the size that the
  /// output ordinarily has.
  void drop_small_beside_ordinary_size() {
    const double rounding = usual_error(precision_);
    const auto may_gain = [&](const Suspect& one) { return one.error <= rounding * ordinary_.size(); };
    while (ordinary_.trials() < OrdinaryValues::most_trials && has_finite_error() &&
           (!ordinary_.is_sampled() || std::ranges::any_of(suspects_, may_gain))) {
      const std::vector<double> values = ordinary_.next();
      for (Suspect& suspect : suspects_) {
        const double size = values.empty() ? 0 : std::abs(values[suspect.position]);
        if (std::isfinite(size)) suspect.largest = std::max(suspect.largest, size);
      }
      if (!ordinary_.is_sampled()) continue;
      // An element that is always small is not measured by its larger neighbours.
      std::erase_if(suspects_, [&](const Suspect& one) {
        return may_gain(one) &&
               (comparison_.rules.is_gradient || one.error <= 2 * rounding * one.largest) &&
               !stays_in_float32(one);
      });
    }
  }

  void drop_small_beside_other_size() {
    if (!comparison_.other_size || !has_finite_error()) return;
    const double allowed = usual_error(precision_) * comparison_.other_size();
    std::erase_if(suspects_, [&](const Suspect& one) { return one.error <= allowed; });
  }

  /// Half precision leaves so much room that a wrong formula fits in. Its error, unlike that of
  /// cancellation, is still there when both functions are given float32.
  bool stays_in_float32(const Suspect& suspect) {
    if (!comparison_.rules.has_reference || !is_half(precision_)) return false;
    if (!errors_in_float32_) {
      errors_in_float32_.emplace();
      const Arguments wide = widened(comparison_.arguments, f32);
      const Array got = comparison_.got_for(wide);
      const Array want = comparison_.want_for(wide);
      const auto is_wide = [&](const Array& one) {
        return one.defined() && !is_half(one.dtype()) && one.shape() == comparison_.want.shape();
      };
      // Arguments that are float32 already show nothing new, as under TF32.
      if (has_array(comparison_.arguments, is_half) && is_wide(got) && is_wide(want)) {
        std::ranges::transform(got.reals(), want.reals(), std::back_inserter(*errors_in_float32_),
                               std::minus());
      }
    }
    if (errors_in_float32_->empty()) return false;
    const double error = (*errors_in_float32_)[suspect.position];
    return std::abs(error) > usual_error(f32) * size_of(suspect) &&
           std::abs(error - (suspect.got - suspect.want)) < suspect.error / 4;
  }

  /// It may be the reference that rounds badly.
  void drop_errors_of_the_reference() {
    if (suspects_.empty() || !comparison_.rules.has_reference || precision_ == f64 ||
        !has_floats_ || !is_floating(comparison_.got.dtype())) {
      return;
    }
    const std::vector<double> precise = wanted_for(in_float64(comparison_.arguments));
    if (precise.empty()) return;
    std::erase_if(suspects_, [&](const Suspect& one) {
      const double truth = precise[one.position];
      if (!std::isfinite(truth)) return false;
      const double own_error = gap(one.want, truth);
      const double allowed = usual_error(precision_) * std::max(std::abs(truth), one.size);
      return gap(one.got, truth) <= allowed + (own_error <= noise_limit(one) ? own_error : 0);
    }) ;
  }

  /// Rounding errors change from point to point, and a wrong formula's error stays.
  void drop_noise() {
    if (!has_floats_ || suspects_.empty()) return;
    const auto is_limited = [&](const Suspect& one) { return one.error <= noise_limit(one); };
    const bool has_no_scale = comparison_.rules.is_gradient || ordinary_.is_constant();
    double most = 0;
    if (has_no_scale && !std::ranges::all_of(suspects_, is_limited) && is_repeatable()) {
      most = comparison_.rules.is_gradient ? HUGE_VAL : drop_noise_around_a_constant();
    }
    const auto may_be_noise = [&](const Suspect& one) { return is_limited(one) || one.error <= most; };
    const size_t at_first = suspects_.size();
    for (uint64_t trial = 0; trial < 4 * usual_neighbours; ++trial) {
      // Noise of one last digit can repeat by chance in a few of many elements.
      if (trial >= usual_neighbours && 4 * suspects_.size() > at_first) return;
      if (std::ranges::none_of(suspects_, may_be_noise)) return;
      visit_neighbour(trial);
      std::erase_if(suspects_, [&](const Suspect& one) {
        return may_be_noise(one) && one.error <= 2 * one.jitter;
      });
    }
  }

  /// A constant, such as the log-softmax of one class, has no scale but the noise that the function
  /// shows on ordinary values. Returns the most that noise may be here, where terms may be alike.
  double drop_noise_around_a_constant() {
    std::vector<int64_t> positions;
    std::ranges::transform(suspects_, std::back_inserter(positions), &Suspect::position);
    const double noise = ordinary_.noise(limits_.reach * epsilon_, positions);
    std::erase_if(suspects_, [&](const Suspect& one) { return one.error <= limits_.noise * noise; });
    return 4096 * noise;
  }

  void visit_neighbour(uint64_t trial) {
    const Arguments nearby = nudged(comparison_.arguments, limits_.reach * epsilon_, 2 * trial);
    const std::vector<double> wants = wanted_for(nearby);
    const std::vector<double> gots = values_of(comparison_.got_for, nearby, comparison_.want);
    if (wants.empty() || gots.empty()) return;
    for (Suspect& suspect : suspects_) {
      const double error = gots[suspect.position] - wants[suspect.position];
      if (!std::isfinite(error)) continue;
      const double change = suspect.error == HUGE_VAL
                                ? HUGE_VAL
                                : std::abs(error - (suspect.got - suspect.want));
      suspect.jitter = std::max(suspect.jitter, change);
    }
  }

  /// Unwritten memory and races jitter too, but they do so at one point as well.
  bool is_repeatable() {
    const std::vector<double> again =
        values_of(comparison_.got_for, comparison_.arguments, comparison_.want);
    return !again.empty() && is_steady() && std::ranges::all_of(suspects_, [&](const Suspect& one) {
      return gap(again[one.position], one.got) <= noise_limit(one);
    });
  }

  /// A sum of n like terms can round the same way n times. That is allowed to a function which is
  /// accurate on ordinary values, where the roundings cancel.
  void drop_errors_of_long_sums() {
    const double rounding = std::min(epsilon_, epsilon_of(f32)) / 2;
    const auto within = [&](double terms) {
      return [&, terms](const Suspect& one) {
        const double move = is_jump(one, one.move) ? 0 : one.move / (limits_.nudge * epsilon_);
        return one.error <= terms * rounding * std::max(size_of(one), move);
      };
    };
    const auto elements = static_cast<double>(count_elements(comparison_.arguments));
    if (suspects_.empty() || !std::ranges::all_of(suspects_, within(elements))) return;
    const double terms = std::min(ordinary_.fan_in(), elements);
    if (std::ranges::none_of(suspects_, within(terms))) return;
    const auto [spread, bias] = ordinary_.errors();
    const double usual = usual_error(precision_);
    const double at_random = std::sqrt(terms) * rounding;
    if (spread > usual + at_random || bias > std::min(usual + (at_random / 4), 8 * usual)) return;
    std::erase_if(suspects_, within(terms));
  }

  const Comparison& comparison_;
  DType precision_;
  double epsilon_;
  Limits limits_;
  bool has_floats_;
  OrdinaryValues ordinary_;
  std::vector<Suspect>& suspects_;
  uint64_t nudges_ = 0;
  std::optional<std::vector<double>> errors_in_float32_;
  Jumps jumps_;
  std::optional<bool> is_steady_;
};

}  // namespace

Jumps drop_rounding_errors(const Comparison& comparison, DType precision,
                             std::vector<Suspect>& suspects) {
  return ToleranceModel(comparison, precision, suspects).run();
}

}  // namespace sf::checks
