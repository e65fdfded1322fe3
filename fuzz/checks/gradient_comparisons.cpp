#include "fuzz/checks/gradient_comparisons.h"

#include <fmt/format.h>

#include <algorithm>

#include "fuzz/checks/comparison.h"

namespace sf::checks {
namespace {

struct Pass {
  const Function& function;
  Backward backward;
  const Returned& returned;
};

/// No gradient is a gradient of zeros.
Array gradient_in(const Returned& returned, size_t index, const Array& argument) {
  const Array& gradient = returned.gradients[index];
  return gradient.defined() ? gradient : Array(argument.dtype(), argument.shape());
}

/// `wanted` says in words where `want` comes from.
void expect_like(Subject& subject, const Pass& got, const Pass& want,
                 std::optional<Tolerance> tolerance, std::string_view label,
                 std::string_view wanted) {
  Rules rules{.tolerance = tolerance, .is_gradient = true, .precision = subject.precision};
  // The gradient has passed through each output's dtype.
  for (const Array& output : got.returned.outputs) {
    if (output.defined()) rules.precision = coarsest(rules.precision, output.dtype());
  }
  const Arguments& arguments = subject.arguments();
  size_t next = 0;
  for (size_t argument = 0; argument < arguments.size(); ++argument) {
    for (size_t position = 0; position < arguments[argument].operands.size(); ++position) {
      const size_t index = next++;
      if (!arguments[argument].requires_grad) continue;
      const Array& array = arguments[argument].operands[position].array;
      const auto side = [&](const Pass& pass) {
        return [&](const Arguments& others) {
          const std::optional<Returned> returned = try_call(pass.function, others, pass.backward);
          return returned ? gradient_in(*returned, index, array) : Array();
        };
      };
      if (const auto wrong =
              difference({arguments, gradient_in(got.returned, index, array),
                          gradient_in(want.returned, index, array), side(got), side(want), rules},
                         subject.tally)) {
        fail(label, fmt::format("gradient of {}: {}, as {}",
                                operand_name(subject.signature().parameters[argument], position),
                                *wrong, wanted));
      }
    }
  }
}

}  // namespace

void compare_gradient_precisions(Subject& subject, DType dtype, const Returned& wanted,
                                 std::optional<Tolerance> tolerance) {
  const Function wide = preceded_by(
      subject.function(), [&](const Arguments& arguments) { return widened(arguments, dtype); });
  const Returned own = call(subject.function(), subject.arguments(), Backward{});
  expect_like(subject, {subject.function(), {}, own}, {wide, {}, wanted}, tolerance,
              "gradients_match: own dtype", dtype == f64 ? "in float64" : "in float32");
}

void compare_gradient_layouts(Subject& subject, std::optional<Tolerance> tolerance,
                              std::string_view check) {
  const Arguments& arguments = subject.arguments();
  if (std::ranges::none_of(arguments, &Argument::requires_grad) ||
      (subject.incoming() == Incoming::contiguous && is_contiguous(arguments))) {
    return;
  }
  const Function on_copies = preceded_by(subject.function(), contiguous);
  const Backward copied{.incoming = subject.incoming(), .is_copied = true};
  // If the copies are refused, that is a case of its own.
  const std::optional<Returned> want = try_call(on_copies, arguments, copied);
  if (!want) return;
  const std::string label = fmt::format("{}: gradient layout", check);
  const Backward strided{.incoming = subject.incoming()};
  const Returned got = call_or_fail(subject.function(), arguments, label,
                                    "in a backward pass that takes contiguous copies,", strided);
  expect_like(subject, {subject.function(), strided, got}, {on_copies, copied, *want}, tolerance,
              label, "for contiguous copies of the arguments and of the incoming gradient");
}

}  // namespace sf::checks
