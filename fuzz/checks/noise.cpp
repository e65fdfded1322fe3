#include "fuzz/checks/noise.h"

#include <algorithm>

#include "fuzz/engine/random.h"

namespace sf::checks {
namespace {

constexpr uint64_t pairs_of_trials = 8;

/// Opposite signs with one seed move each element in opposite ways, so that a tie breaks both ways.
Arguments nudged(const Arguments& arguments, DType precision, uint64_t seed, double sign) {
  const bool is_half = size_of(precision) == 2;
  const int64_t most_roundings = is_half ? 2 : 4;
  // Halves are summed in float32, so their errors do not grow with the terms.
  const double growth = is_half ? 1 : 1 + (std::sqrt(terms_of(arguments)) / 8);
  const double rounding = sign * growth * epsilon_of(precision);
  engine::Random random(seed);
  return with_arrays(arguments, [&](const Operand& operand) {
    if (!is_floating(operand.array.dtype())) return operand.array;
    const double limit = max_of(operand.array.dtype());
    std::vector<double> values = operand.array.reals();
    for (double& value : values) {
      const int64_t roundings = random.between(1, most_roundings) * (random.percent(50) ? 1 : -1);
      if (!std::isfinite(value)) continue;
      const double size = value == 0 ? std::min(1.0, operand.hi - operand.lo) : std::abs(value);
      value = std::clamp(value + (static_cast<double>(roundings) * rounding * size),
                         std::max(operand.lo, -limit), std::min(operand.hi, limit));
    }
    return with_values(operand, values);
  });
}

double distance(double one, double other) {
  if (std::isfinite(one) && std::isfinite(other)) return std::abs(one - other);
  return one == other || (std::isnan(one) && std::isnan(other)) ? 0 : HUGE_VAL;
}

void widen(std::vector<double>& noise, const Array& output, const Array& moved) {
  if (!output.defined() || !moved.defined() || moved.shape() != output.shape()) return;
  const std::vector<double> before = output.reals();
  const std::vector<double> after = moved.reals();
  for (size_t position = 0; position < noise.size(); ++position) {
    noise[position] = std::max(noise[position], distance(before[position], after[position]));
  }
}

}  // namespace

double terms_of(const Arguments& arguments) {
  int64_t most = 1;
  for (const Argument& argument : arguments) {
    int64_t elements = 0;
    for (const Operand& operand : argument.operands) elements += operand.array.numel();
    most = std::max(most, elements);
  }
  return static_cast<double>(most);
}

std::vector<std::vector<double>> noise_of(const Function& function, const Arguments& arguments,
                                          const Outputs& outputs, DType precision) {
  std::vector<std::vector<double>> noise;
  noise.reserve(outputs.size());
  for (const Array& output : outputs) noise.emplace_back(output.numel());
  for (uint64_t trial = 0; trial < 2 * pairs_of_trials; ++trial) {
    const std::optional<Returned> moved =
        try_call(function, nudged(arguments, precision, trial / 2, trial % 2 == 0 ? 1 : -1));
    if (!moved || moved->outputs.size() != outputs.size()) continue;
    for (size_t index = 0; index < outputs.size(); ++index) {
      widen(noise[index], outputs[index], moved->outputs[index]);
    }
  }
  return noise;
}

}  // namespace sf::checks
