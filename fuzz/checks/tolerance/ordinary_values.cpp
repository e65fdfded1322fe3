#include <algorithm>

#include "fuzz/checks/tolerance/model.h"

namespace sf::checks {
namespace {

constexpr size_t enough_sizes = 64;

int64_t count_changed(const std::vector<double>& one, const std::vector<double>& other) {
  int64_t count = 0;
  for (size_t position = 0; position < std::min(one.size(), other.size()); ++position) {
    if (distance(one[position], other[position], f64) != 0) ++count;
  }
  return count;
}

}  // namespace

Arguments OrdinaryValues::arguments_of(uint64_t trial) const {
  return ordinary(
      comparison_.arguments, [&](DType dtype) { return varies_integers_ || is_floating(dtype); },
      trial);
}

std::vector<double> OrdinaryValues::next() {
  if (trials_ == 0) wants_ = comparison_.want.reals();
  const bool has_floats = has_reals(comparison_.arguments);
  varies_integers_ |= !has_floats || (trials_ >= most_trials / 2 && is_constant());
  const bool was_sampled = is_sampled();
  std::vector<double> values = wanted_for(comparison_, arguments_of(trials_++));
  has_run_ |= !values.empty();
  if (was_sampled) return values;
  for (size_t position = 0; position < values.size(); ++position) {
    const double value = values[position];
    if (distance(value, wants_[position], f64) == 0) continue;
    has_changed_ = true;
    if (std::isfinite(value) && value != 0) sizes_.push_back(std::abs(value));
  }
  if (comparison_.rules.is_gradient) {
    size_ = quantile(sizes_, 1);
  } else {
    // The upper quartile, unless a long tail, as of exp, puts that far above most values.
    size_ = std::min(quantile(sizes_, 0.75), 4 * quantile(sizes_, 0.5));
  }
  return values;
}

bool OrdinaryValues::is_sampled() const {
  return sizes_.size() >= enough_sizes || trials_ >= most_trials;
}

// With n inputs to an element, changing one input in p changes most elements as long as p < n.
double OrdinaryValues::fan_in() const {
  const Arguments base = arguments_of(0);
  const Arguments other = arguments_of(1);
  const std::vector<double> values = wanted_for(comparison_, base);
  const int64_t reachable = count_changed(values, wanted_for(comparison_, other));
  int64_t period = 4;
  while (reachable > 0 && period < count_elements(base) &&
         2 * count_changed(values, wanted_for(comparison_, mixed(base, other, period))) >=
             reachable) {
    period *= 4;
  }
  return static_cast<double>(2 * period);
}

double OrdinaryValues::noise(DType precision, const std::vector<int64_t>& positions) const {
  std::vector<double> changes;
  for (uint64_t trial = 0; trial < enough_sizes && changes.size() < enough_sizes; ++trial) {
    const Arguments arguments = ordinary(comparison_.arguments, is_floating, trial);
    const std::vector<double> here = errors_for(comparison_, arguments);
    const std::vector<double> nearby =
        errors_for(comparison_, nudged(arguments, Nudge::neighbour, precision, 2 * trial));
    if (here.empty() || nearby.empty()) continue;
    for (const int64_t position : positions) {
      const double change = std::abs(here[position] - nearby[position]);
      if (std::isfinite(change)) changes.push_back(change);
    }
  }
  // Not the largest, which may be a step of a wrong formula.
  return quantile(changes, 0.9);
}

OrdinaryValues::Errors OrdinaryValues::errors(double least_size) const {
  constexpr size_t enough = 9;
  std::vector<double> spreads;
  std::vector<double> biases;
  for (uint64_t trial = 0; trial < enough && spreads.size() < enough; ++trial) {
    const Arguments arguments = arguments_of(trial);
    const std::vector<double> wants = wanted_for(comparison_, arguments);
    const std::vector<double> gots = got_for(comparison_, arguments);
    for (size_t position = 0; position < std::min(gots.size(), wants.size()); ++position) {
      const double want = wants[position];
      const double size = std::max({std::abs(want), size_, least_size});
      if (!std::isfinite(want) || size == 0) continue;
      spreads.push_back(distance(gots[position], want, f64) / size);
      if (want != 0 && std::isfinite(gots[position])) biases.push_back((gots[position] / want) - 1);
    }
  }
  if (spreads.empty()) return {};
  return {.spread = quantile(spreads, 0.5), .bias = std::abs(quantile(biases, 0.5))};
}

}  // namespace sf::checks
