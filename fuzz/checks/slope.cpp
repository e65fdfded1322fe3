#include "fuzz/checks/slope.h"

#include <algorithm>

#include "fuzz/engine/random.h"

namespace sf::checks {
namespace {

/// Steps are relative to this size of an element.
double scale_of(double value, const Operand& operand) {
  return std::min(std::max(1.0, std::abs(value)), operand.hi - operand.lo);
}

constexpr double longest_step = 0.02;
/// Another stream of weights than any output's.
constexpr size_t direction_stream = SIZE_MAX;

/// The change in the weighted sum of the floating outputs; not finite if they are not alike.
double change(const Outputs& before, const Outputs& after) {
  if (before.size() != after.size()) return NAN;
  double sum = 0;
  for (size_t output = 0; output < before.size(); ++output) {
    if (!before[output].defined() || !is_floating(before[output].dtype())) continue;
    if (!after[output].defined() || after[output].shape() != before[output].shape()) return NAN;
    const std::vector<double> from = before[output].reals();
    const std::vector<double> to = after[output].reals();
    for (int64_t position = 0; position < std::ssize(from); ++position) {
      // An infinity that stays, as in a mask, has not changed.
      if (to[position] != from[position])
        sum += weight(output, position) * (to[position] - from[position]);
    }
  }
  return sum;
}

}  // namespace

Point::Point(const Function& function, Arguments arguments, Returned returned)
    : function_(function),
      arguments_(std::move(arguments)),
      returned_(std::move(returned)),
      precision_(coarsest_dtype(arguments_)) {
  double squares = 0;
  for (const Array& output : returned_.outputs) {
    if (!output.defined() || !is_floating(output.dtype())) continue;
    precision_ = coarsest(precision_, output.dtype());
    for (const double value : output.reals()) {
      if (std::isfinite(value)) squares += std::max(1.0, value * value);
    }
  }
  rounding_ = 8 * epsilon_of(precision_) * std::sqrt(squares);
}

double Point::least_step() const {
  return std::min(std::cbrt(epsilon_of(precision_)) / 4, longest_step);
}

std::optional<Point::Step> Point::step(Direction direction, double length) const {
  size_t gradient_index = 0;
  for (size_t index = 0; index < direction.argument; ++index)
    gradient_index += arguments_[index].operands.size();
  Arguments moved = arguments_;
  Step step;
  int64_t element = -1;
  for (Operand& operand : moved[direction.argument].operands) {
    const Array& gradient = returned_.gradients[gradient_index++];
    std::vector<double> values = operand.array.reals();
    const std::vector<double> slopes =
        gradient.defined() ? gradient.reals() : std::vector<double>(values.size());
    for (size_t position = 0; position < values.size(); ++position) {
      ++element;
      if (element != direction.element.value_or(element)) continue;
      const double value = values[position];
      const double share = direction.element ? 1 : weight(direction_stream, element);
      const double move = length * share * scale_of(value, operand);
      if (value - std::abs(move) < operand.lo || value + std::abs(move) > operand.hi) continue;
      values[position] = round_to(operand.array.dtype(), value + move);
      const double term = slopes[position] * (values[position] - value) / length;
      step.slopes.autograd += term;
      step.size += term * term;
      if (direction.element) step.unit = scale_of(value, operand);
    }
    operand.array = with_values(operand, values);
  }
  const std::optional<Returned> there = try_call(function_, moved);
  if (!there) return std::nullopt;
  step.slopes.measured = change(returned_.outputs, there->outputs) / length;
  step.size = std::sqrt(step.size);
  if (!std::isfinite(step.slopes.measured)) return std::nullopt;
  return step;
}

std::optional<Slopes> Point::disagreement(Direction direction,
                                          std::optional<Tolerance> tolerance) const {
  const Tolerance allowed =
      tolerance.value_or(Tolerance{.relative = precision_ == f64 ? 1e-3 : 1e-2, .absolute = 1e-5});
  std::optional<Slopes> found;
  // Longer steps serve a function that rounds to fewer digits inside.
  for (const double stretch : {1, 32, 1024}) {
    const double length = std::min(least_step() * stretch, longest_step);
    const std::optional<Step> ahead = step(direction, length);
    const std::optional<Step> behind = step(direction, -length);
    if (!ahead || !behind) return std::nullopt;
    const Slopes central{.autograd = (ahead->slopes.autograd + behind->slopes.autograd) / 2,
                         .measured = (ahead->slopes.measured + behind->slopes.measured) / 2};
    // At a kink the two sides differ, and any slope between them is right.
    const double roughness = std::abs(ahead->slopes.measured - behind->slopes.measured);
    const double slack = allowed.absolute + (allowed.relative * ahead->size) +
                         (rounding_ / length) + (2 * roughness);
    if (std::isfinite(central.autograd) && std::abs(central.measured - central.autograd) <= slack)
      return std::nullopt;
    if (!found) found = {central.autograd / ahead->unit, central.measured / ahead->unit};
    if (length == longest_step) break;
  }
  return found;
}

std::optional<Point> Point::neighbour(uint64_t seed) const {
  const double reach = std::min(0.05, 4096 * least_step());
  engine::Random random(seed);
  Arguments moved = with_arrays(arguments_, [&](const Operand& operand) {
    if (!is_floating(operand.array.dtype())) return operand.array;
    std::vector<double> values = operand.array.reals();
    for (double& value : values) {
      const double share = static_cast<double>(random.between(-(1 << 30), 1 << 30)) / (1 << 30);
      const double move = share * reach * scale_of(value, operand);
      value += value + move < operand.lo || value + move > operand.hi ? -move : move;
    }
    return with_values(operand, values);
  });
  std::optional<Returned> returned = try_call(function_, moved, Gradients::yes);
  if (!returned) return std::nullopt;
  return Point(function_, std::move(moved), *std::move(returned));
}

}  // namespace sf::checks
