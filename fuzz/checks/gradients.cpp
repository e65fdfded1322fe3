// gradients_match.
#include <fmt/format.h>

#include <algorithm>

#include "fuzz/checks/definition.h"
#include "fuzz/checks/slope.h"
#include "fuzz/engine/fill.h"

namespace sf {
namespace checks {
namespace {

/// A larger argument is moved as a whole, and at its two ends.
constexpr int64_t most_elements_tried = 4;
/// A wrong formula is wrong nearby too; a kink or a tie is not.
constexpr uint64_t neighbours_tried = 3;

std::vector<Direction> directions_of(const Arguments& arguments) {
  std::vector<Direction> directions;
  for (size_t index = 0; index < arguments.size(); ++index) {
    if (!arguments[index].requires_grad) continue;
    int64_t count = 0;
    for (const Operand& operand : arguments[index].operands) count += operand.array.numel();
    if (count > most_elements_tried) {
      directions.insert(directions.end(), {{index, 0}, {index, count - 1}, {index, std::nullopt}});
    } else {
      for (int64_t element = 0; element < count; ++element) directions.push_back({index, element});
    }
  }
  return directions;
}

std::string direction_name(const Subject& subject, Direction direction) {
  const signature::Parameter& parameter = subject.signature().parameters[direction.argument];
  if (!direction.element) return fmt::format("{}, along a random direction", parameter.name);
  const std::vector<Operand>& operands = subject.arguments()[direction.argument].operands;
  int64_t element = *direction.element;
  size_t position = 0;
  while (element >= operands[position].array.numel()) element -= operands[position++].array.numel();
  const Array& array = operands[position].array;
  return operand_name(parameter, position) +
         (array.numel() == 1 ? ""
                             : " at " + to_string(engine::coordinates_of(element, array.shape())));
}

/// In float64, unless the function refuses that.
Point point_of(const Subject& subject) {
  const Function& function = subject.function();
  Arguments precise = in_float64(subject.arguments());
  if (auto returned = try_call(function, precise, Gradients::yes)) {
    return {function, std::move(precise), *std::move(returned)};
  }
  return {function, subject.arguments(), call(function, subject.arguments(), Gradients::yes)};
}

void check_gradients(Subject& subject, std::optional<Tolerance> tolerance) {
  subject.outputs();
  if (!is_finite(subject.arguments())) return;
  const Point point = point_of(subject);
  for (const Direction direction : directions_of(subject.arguments())) {
    const std::optional<Slopes> slopes = point.disagreement(direction, tolerance);
    if (!slopes) continue;
    bool is_wrong = true;
    for (uint64_t seed = 0; is_wrong && seed < neighbours_tried; ++seed) {
      const std::optional<Point> neighbour = point.neighbour(seed);
      is_wrong = neighbour && neighbour->disagreement(direction, tolerance);
    }
    if (!is_wrong) continue;
    fail("gradients_match",
         fmt::format("gradient of {}: autograd gives {:.5g}, finite differences {:.5g}",
                     direction_name(subject, direction), slopes->autograd, slopes->measured));
  }
}

}  // namespace
}  // namespace checks

Check gradients_match(std::optional<Tolerance> tolerance) {
  const auto prepare = [=](const signature::Signature& signature) -> checks::Run {
    if (std::ranges::none_of(signature.parameters, &signature::Parameter::requires_grad)) {
      throw runner::InputError(
          "it needs a tensor that is marked `grad`, as in \"x: f32[B,C] grad\"");
    }
    return [=](checks::Subject& subject) { checks::check_gradients(subject, tolerance); };
  };
  return checks::make_check({.name = "gradients_match", .prepare = prepare});
}

}  // namespace sf
