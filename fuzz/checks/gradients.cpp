// gradients_match.
#include "fuzz/checks/gradients.h"

#include <fmt/format.h>

#include <algorithm>

#include "fuzz/checks/checks.h"
#include "fuzz/tensor/print.h"

namespace sf::checks {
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
  if (!direction.element)
    return fmt::format("{}, along a random direction", parameter.path + parameter.path_in_element);
  const std::vector<Operand>& operands = subject.arguments()[direction.argument].operands;
  int64_t element = *direction.element;
  size_t position = 0;
  while (element >= operands[position].array.numel()) element -= operands[position++].array.numel();
  return operand_name(parameter, position) +
         tensor::place_string(operands[position].array, element);
}

void compare_with_finite_differences(Subject& subject, const Point& point) {
  const std::optional<Tolerance> tolerance = subject.rules.tolerance;
  std::vector<double> sizes;
  for (const Direction direction : directions_of(subject.arguments())) {
    if (!point.disagreement(direction, tolerance, {}, subject.evidence)) continue;
    // Only now is the size worth the calls.
    if (sizes.empty()) sizes = point.ordinary_sizes();
    const std::optional<Slopes> slopes =
        point.disagreement(direction, tolerance, sizes, subject.evidence);
    if (!slopes) continue;
    const double error = slopes->autograd - slopes->measured;
    const bool has_scale = std::ranges::any_of(sizes, [](double size) { return size > 0; });
    bool is_wrong = true;
    for (uint64_t seed = 0; is_wrong && seed < (has_scale ? 1 : 8) * neighbours_tried; ++seed) {
      const std::optional<Point> neighbour = point.neighbour(seed);
      const auto nearby =
          neighbour ? neighbour->disagreement(direction, tolerance, sizes, subject.evidence)
                    : std::nullopt;
      // Where the outputs are always zero, noise is told from an error by not staying the same.
      is_wrong = nearby && (has_scale || !(std::abs(nearby->autograd - nearby->measured - error) >
                                           std::abs(error) / 2));
    }
    if (!is_wrong) continue;
    fail("gradients_match",
         fmt::format("gradient of {}: autograd gives {:.5g}, finite differences {:.5g}",
                     direction_name(subject, direction), slopes->autograd, slopes->measured));
  }
}

/// The formula is checked in the widest dtype that the function takes, and the backward pass in the
/// arguments' own dtypes against that. False if no wider dtype can stand for their own.
bool check_in_a_wider_dtype(Subject& subject) {
  for (const DType dtype : {f64, f32}) {
    if (epsilon_of(dtype) >= epsilon_of(coarsest_dtype(subject.arguments()))) break;
    const Arguments wide = widened(subject.arguments(), dtype);
    const std::optional<Returned> wanted = try_call(subject.function(), wide, Backward{});
    if (!wanted) continue;
    compare_with_finite_differences(subject, {subject.function(), wide, *wanted});
    try {
      compare_gradient_precisions(subject, dtype, *wanted);
    } catch (const Mismatch&) {
      if (is_same_function_in(dtype, subject)) throw;
      return false;
    }
    return true;
  }
  return false;
}

void check_gradients(Subject& subject) {
  subject.outputs();
  const Function& function = subject.function();
  const Arguments& arguments = subject.arguments();
  if (!is_finite(arguments)) {
    subject.evidence.cause = "the arguments were not finite";
    return;
  }
  subject.evidence.cause = "no finite slope could be measured";
  if (!check_in_a_wider_dtype(subject)) {
    compare_with_finite_differences(subject,
                                    {function, arguments, call(function, arguments, Backward{})});
  }
  if (subject.incoming() == Incoming::contiguous) return;
  // Two runs of one backward pass can agree and both be wrong, so they are no evidence.
  Evidence unused;
  compare_gradient_layouts(subject, "gradients_match", unused);
}

}  // namespace

std::vector<Definition> gradient_checks() {
  const auto has_gradient = [](const signature::Parameter& one) { return one.requires_grad; };
  return {{.name = "gradients_match",
           .prepare = needing("a tensor that is marked `grad`, as in \"x: f32[B,C] grad\"",
                              has_gradient, check_gradients),
           .varies_incoming = true}};
}

}  // namespace sf::checks
