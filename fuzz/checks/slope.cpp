#include <algorithm>

#include "fuzz/checks/gradients.h"
#include "fuzz/checks/tolerance/model.h"
#include "fuzz/engine/random.h"

namespace sf::checks {
namespace {

/// Steps are relative to this size of an element.
double scale_of(double value, const Operand& operand) {
  return std::min(std::max(1.0, std::abs(value)), operand.hi - operand.lo);
}

/// Another stream of weights than any output's.
constexpr size_t direction_stream = SIZE_MAX;

/// The change in the weighted sum of the floating outputs; not finite if they are not alike.
double change(const Outputs& before, const Outputs& after, const std::vector<size_t>& counted) {
  if (before.size() != after.size()) return NAN;
  double sum = 0;
  for (const size_t output : counted) {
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
  const Outputs& outputs = returned_.outputs;
  for (const size_t output : returned_.tracked)
    precision_ = coarsest(precision_, outputs[output].dtype());
  // An output without a gradient counts too, since it may have been cut by mistake. But a coarse
  // one would hide the others' errors.
  for (size_t index = 0; index < outputs.size(); ++index) {
    if (!outputs[index].defined() || !is_floating(outputs[index].dtype())) continue;
    if (returned_.tracked.empty()) precision_ = coarsest(precision_, outputs[index].dtype());
    if (epsilon_of(outputs[index].dtype()) <= epsilon_of(precision_)) counted_.push_back(index);
  }
  own_norm_ = norm({});
}

double Point::norm(const std::vector<double>& sizes) const {
  double squares = 0;
  for (const size_t index : counted_) {
    const Array& output = returned_.outputs[index];
    const double least = std::max(index < sizes.size() ? sizes[index] : 0, tiny_of(output.dtype()));
    for (const double value : output.reals()) {
      if (std::isfinite(value)) squares += std::max(least * least, value * value);
    }
  }
  return std::sqrt(squares);
}

std::vector<double> Point::ordinary_sizes() const {
  std::vector<double> sizes;
  for (size_t index = 0; index < returned_.outputs.size(); ++index) {
    const Array& output = returned_.outputs[index];
    const Comparison comparison{
        .arguments = arguments_, .want = output, .want_for = output_of(function_, index)};
    OrdinaryValues ordinary(comparison);
    while (output.defined() && is_floating(output.dtype()) && !ordinary.is_sampled())
      ordinary.next();
    sizes.push_back(ordinary.size());
  }
  return sizes;
}

// Half precision shows no slope over less.
double Point::longest_step() const { return is_half(precision_) ? 0.125 : 0.02; }

double Point::least_step() const {
  return is_half(precision_) ? longest_step() : std::cbrt(epsilon_of(precision_)) / 4;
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
    const std::vector<double> before = operand.array.reals();
    std::vector<double> values = before;
    for (double& value : values) {
      ++element;
      if (element != direction.element.value_or(element)) continue;
      const double share = direction.element ? 1 : weight(direction_stream, element);
      const double move = length * share * scale_of(value, operand);
      if (value - std::abs(move) < operand.lo || value + std::abs(move) > operand.hi) continue;
      step.has_moved = true;
      if (direction.element) step.unit = scale_of(value, operand);
      value += move;
    }
    operand.array = with_values(operand, values);
    if (!gradient.defined()) continue;
    const std::vector<double> after = operand.array.reals();
    const std::vector<double> slopes = gradient.reals();
    for (size_t position = 0; position < after.size(); ++position) {
      if (after[position] == before[position] && values[position] == before[position]) continue;
      const double term = slopes[position] * (after[position] - before[position]) / length;
      step.slopes.autograd += term;
      step.size += term * term;
    }
  }
  const std::optional<Returned> there = try_call(function_, moved);
  if (!there) return std::nullopt;
  step.slopes.measured = change(returned_.outputs, there->outputs, counted_) / length;
  step.size = std::sqrt(step.size);
  if (!std::isfinite(step.slopes.measured)) return std::nullopt;
  return step;
}

std::optional<Slopes> Point::disagreement(Direction direction, std::optional<Tolerance> tolerance,
                                          const std::vector<double>& sizes,
                                          Evidence& evidence) const {
  // A slope far below the outputs' ordinary size may be all cancellation.
  const double size = sizes.empty() ? 0 : std::ranges::max(sizes);
  const Tolerance allowed = tolerance.value_or(
      Tolerance{.relative = precision_ == f64 ? 1e-3 : 1e-2, .absolute = 1e-6 * size});
  // What rounding may do to the weighted sum of the outputs.
  const double rounding = (is_half(precision_) ? 2 : 8) * epsilon_of(precision_) *
                          (sizes.empty() ? own_norm_ : norm(sizes));
  std::optional<Slopes> found;
  // Longer steps serve a function that rounds to fewer digits inside.
  for (const double stretch : {1, 32, 1024}) {
    const double length = std::min(least_step() * stretch, longest_step());
    const std::optional<Step> ahead = step(direction, length);
    const std::optional<Step> behind = step(direction, -length);
    if (!ahead || !behind) return std::nullopt;
    evidence.has_compared |= ahead->has_moved;
    const Slopes central{.autograd = (ahead->slopes.autograd + behind->slopes.autograd) / 2,
                         .measured = (ahead->slopes.measured + behind->slopes.measured) / 2};
    // At a kink the two sides differ, and any slope between them is right.
    const double roughness = std::abs(ahead->slopes.measured - behind->slopes.measured);
    const double slack =
        allowed.absolute + (allowed.relative * ahead->size) + (rounding / length) + (2 * roughness);
    if (std::isfinite(central.autograd) && std::abs(central.measured - central.autograd) <= slack)
      return std::nullopt;
    if (!found) found = {central.autograd / ahead->unit, central.measured / ahead->unit};
    if (length == longest_step()) break;
  }
  return found;
}

std::optional<Point> Point::neighbour(uint64_t seed) const {
  const double reach = std::min(0.05, 4096 * least_step());
  engine::Random random(seed);
  Arguments moved = with_arrays(arguments_, [&](const Operand& operand) {
    if (!is_floating(operand.array.dtype()) || operand.invariant == detail::Invariant::fixed)
      return operand.array;
    std::vector<double> values = operand.array.reals();
    for (double& value : values) {
      const double share = static_cast<double>(random.between(-(1 << 30), 1 << 30)) / (1 << 30);
      const double move = share * reach * scale_of(value, operand);
      value += value + move < operand.lo || value + move > operand.hi ? -move : move;
    }
    return with_values(operand, values);
  });
  std::optional<Returned> returned = try_call(function_, moved, Backward{});
  if (!returned) return std::nullopt;
  return Point(function_, std::move(moved), *std::move(returned));
}

}  // namespace sf::checks
