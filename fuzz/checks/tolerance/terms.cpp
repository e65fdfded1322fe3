// Sums whose result shows nothing of the size of their terms, since those cancel or overflow.
#include <algorithm>
#include <map>
#include <set>

#include "fuzz/checks/tolerance/model.h"

namespace sf::checks {
namespace {

/// The largest that a side gets at `positions` in float64, where it is mere rounding: a
/// step of a few thousand roundings then changes it by its whole size. 0 if it never is.
double size_of_mere_rounding(const Comparison& comparison, decltype(got_for) side,
                             const std::vector<int64_t>& positions,
                             const std::function<double(double)>& change_value) {
  // A rounding error of one digit may well repeat, so a few elements need several trials.
  const bool has_many = positions.size() >= 64;
  const Arguments wide = widened(comparison.arguments, f64);
  double largest = 0;
  int steady = 0;
  for (uint64_t trial = 0; trial < (has_many ? 4 : 32); ++trial) {
    const Arguments arguments = with_reals(ordinary(wide, is_floating, trial), change_value);
    const std::vector<double> here = side(comparison, arguments);
    const std::vector<double> nearby =
        side(comparison, nudged(arguments, Nudge::neighbour, f64, 2 * trial));
    if (here.empty() || nearby.empty()) return 0;
    double most = 0;
    double total = 0;
    double change = 0;
    for (const int64_t position : positions) {
      const double size = std::max(std::abs(here[position]), std::abs(nearby[position]));
      most = std::max(most, size);
      total += size;
      change += std::abs(here[position] - nearby[position]);
    }
    if (!std::isfinite(change)) return 0;
    if (change > total / 3) largest = std::max(largest, most);
    if (largest == 0 && total > 0 && ++steady >= (has_many ? 1 : 10)) return 0;
  }
  return largest;
}

/// Spares a wrong formula the calls that measuring takes: its error stays with more digits, and in
/// float64, which has the most, it is seldom tiny beside the arguments.
bool may_be_rounding(const Comparison& comparison, DType precision,
                     const std::vector<Suspect>& suspects) {
  if (precision == f64) {
    double largest = 1;
    for (const OperandPlace place : places_in(comparison.arguments)) {
      for (const double value : place.in(comparison.arguments).reals())
        largest = std::max(largest, std::abs(value));
    }
    return std::ranges::all_of(suspects,
                               [&](const Suspect& one) { return one.error < 1e-8 * largest; });
  }
  const std::vector<double> errors = errors_for(comparison, widened(comparison.arguments, f64));
  return !errors.empty() && std::ranges::all_of(suspects, [&](const Suspect& one) {
    return std::abs(errors[one.position]) < one.error / 1024;
  });
}

}  // namespace

void ToleranceModel::drop_roundings_of_cancelling_terms() {
  if (!can_nudge_ || !has_finite_error() || !may_be_rounding(comparison_, precision_, suspects_))
    return;
  drop_noise_of_the_wanted_side();
  drop_roundings_of_equal_terms();
}

// A term that all share, such as an offset before a softmax, cancels without a nudge showing it.
// The two sides are one formula here, and a function need not round better than its reference.
void ToleranceModel::drop_noise_of_the_wanted_side() {
  if (precision_ == f64) return;
  const Arguments& arguments = comparison_.arguments;
  for (const bool is_nearby : {true, false}) {
    if (suspects_.empty()) return;
    std::map<int64_t, std::vector<double>> errors;
    for (uint64_t trial = 0; trial < 16; ++trial) {
      // Where it saturates, nothing nearby rounds anew.
      const Arguments other = is_nearby ? nudged(arguments, Nudge::off_ties, precision_, 2 * trial)
                                        : ordinary(arguments, is_floating, trial);
      const std::vector<double> own = wanted_for(comparison_, other);
      const std::vector<double> precise = wanted_for(comparison_, widened(other, f64));
      if (own.empty() || precise.empty()) return;
      for (const Suspect& one : suspects_) {
        const double error = own[one.position] - precise[one.position];
        if (std::isfinite(error)) errors[one.position].push_back(error);
      }
    }
    if (!is_repeatable()) return;
    std::erase_if(suspects_, [&](const Suspect& one) {
      std::vector<double>& all = errors[one.position];
      return one.error <= margin() * (quantile(all, 0.9) - quantile(all, 0.1));
    });
  }
}

// The gradient of a softmax's sum is zero but for rounding. What each side leaves in float64 tells
// how many roundings that is, and one that rounds to a narrower dtype inside leaves none.
void ToleranceModel::drop_roundings_of_equal_terms() {
  // A sine of huge values jumps as well, but not one of moderate values.
  const auto moderate = [](double value) { return std::fmod(value, 15.7); };
  for (const auto side : {wanted_for, got_for}) {
    if (suspects_.empty()) return;
    const double size = size_of_mere_rounding(comparison_, side, positions(), std::identity());
    if (size == 0 || size_of_mere_rounding(comparison_, side, positions(), moderate) == 0) continue;
    if (!is_repeatable()) return;
    const double allowed = noise_factor() * size * epsilon_ / epsilon_of(f64);
    std::erase_if(suspects_, [&](const Suspect& one) { return one.error <= allowed; });
  }
}

// A grid, or sines of positions, cannot be measured on other values: none moves it, or they change
// its shape. Near zero, the rounding of its other values is left.
void ToleranceModel::drop_zeros_of_a_table() {
  if (ordinary_.size() > 0 || !has_finite_error()) return;
  // Each value once, so that the -1e9 of a mask is not taken for the scale.
  std::set<double> values;
  for (const double value : comparison_.want.reals()) {
    if (std::isfinite(value) && value != 0) values.insert(value);
  }
  for (const Suspect& one : suspects_) {
    if (one.error >= std::abs(one.want) / 2) values.erase(one.want);
  }
  constexpr double least_mask = 1e4;
  if (values.size() < 3)
    std::erase_if(values, [](double it) { return std::abs(it) >= least_mask; });
  if (values.empty()) return;
  std::vector<double> sizes(values.size());
  std::ranges::transform(values, sizes.begin(), [](double value) { return std::abs(value); });
  // A table in half precision is normally computed in float32.
  const DType computed = precision_ == f64 ? f64 : f32;
  double allowed = usual_error(computed) * quantile(sizes, 0.5);
  // One that only ends at zero may be meant to have a floor.
  const bool changes_sign = *values.begin() < 0 && *values.rbegin() > 0;
  if (!changes_sign) allowed = std::min(allowed, 2 * epsilon_of(computed) * quantile(sizes, 1));
  std::erase_if(suspects_, [&](const Suspect& one) {
    return (changes_sign || one.got * one.want <= 0) && one.error <= allowed;
  });
}

// Where the sizes of a sum's terms add up to more than the dtype holds, their order decides whether
// it overflows. Half precision has no such excuse, since its sums are taken in float32.
void ToleranceModel::drop_overflows_of_partial_sums() {
  const auto overflows = [](const Suspect& one) {
    return !std::isfinite(one.got) || !std::isfinite(one.want);
  };
  if (is_half(precision_) || std::ranges::none_of(suspects_, overflows)) return;
  const DType dtype = comparison_.got.dtype();
  const auto sizes_times = [&](double factor) {
    return with_reals(comparison_.arguments, [&](double value) {
      return std::isfinite(value) ? factor * std::abs(value) : 0;
    });
  };
  std::vector<Suspect> excused;
  std::ranges::copy_if(suspects_, std::back_inserter(excused), overflows);
  const auto require = [&](const Arguments& arguments, const auto& holds) {
    if (excused.empty()) return;
    const std::vector<double> gots = got_for(comparison_, arguments);
    const std::vector<double> wants = wanted_for(comparison_, arguments);
    std::erase_if(excused, [&](const Suspect& one) {
      return gots.empty() || wants.empty() ||
             !holds(one.position, gots[one.position], round_to(dtype, wants[one.position]));
    });
  };
  // With terms of one sign no order matters, so both overflow alike.
  for (const double sign : {1, -1}) {
    require(sizes_times(sign),
            [](int64_t, double got, double want) { return std::isinf(got) && got == want; });
  }
  if (excused.empty()) return;
  // Scaled down until no order overflows, they must agree.
  constexpr double scale = 0x1p-20;
  const std::vector<double> bounds = wanted_for(comparison_, sizes_times(scale));
  if (bounds.empty()) return;
  require(with_reals(comparison_.arguments, [](double value) { return scale * value; }),
          [&](int64_t position, double got, double want) {
            const double bound = std::abs(bounds[position]);
            // A sum of products is still huge. An exponential is not, and would prove nothing.
            return bound > max_of(dtype) * scale * scale / 2 && bound < HUGE_VAL &&
                   gap(got, want) <= usual_error(precision_) * bound;
          });
  std::erase_if(suspects_, [&](const Suspect& one) {
    return std::ranges::binary_search(excused, one.position, {}, &Suspect::position);
  });
}

}  // namespace sf::checks
