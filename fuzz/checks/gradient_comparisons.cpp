#include "fuzz/checks/gradient_comparisons.h"

#include <fmt/format.h>

#include <algorithm>

#include <shapefuzz/detail/gradients.h>

#include "fuzz/checks/comparison.h"
#include "fuzz/checks/variations.h"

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

double squared_distance(const Array& one, const Array& other) {
  if (!one.defined() || !other.defined() || !is_floating(one.dtype()) ||
      one.shape() != other.shape())
    return 0;
  double sum = 0;
  const std::vector<double> others = other.reals();
  for (size_t position = 0; const double value : one.reals()) {
    const double gap = value - others[position++];
    if (std::isfinite(gap)) sum += gap * gap;
  }
  return sum;
}

/// How far the outputs move for each unit that an operand moves, between ordinary values. Where a
/// function saturates, its gradient is a small difference of terms of this size.
double mean_slope(const Subject& subject, size_t argument, size_t position) {
  constexpr uint64_t trials = 8;
  double outputs = 0;
  double inputs = 0;
  for (uint64_t trial = 0; trial < trials; ++trial) {
    const Arguments here = ordinary(subject.arguments(), is_floating, trial);
    Arguments there = here;
    Array& moved = there[argument].operands[position].array;
    moved = ordinary(here, is_floating, trials + trial)[argument].operands[position].array;
    const std::optional<Returned> before = try_call(subject.function(), here);
    const std::optional<Returned> after = try_call(subject.function(), there);
    if (!before || !after || before->outputs.size() != after->outputs.size()) continue;
    for (size_t output = 0; output < before->outputs.size(); ++output)
      outputs += squared_distance(before->outputs[output], after->outputs[output]);
    inputs += squared_distance(here[argument].operands[position].array, moved);
  }
  return inputs > 0 ? std::sqrt(outputs / inputs) : 0;
}

/// The incoming gradients as one more argument, so that the tolerance model varies them too.
Arguments with_weights(Arguments arguments, const Outputs& outputs) {
  Argument& weights = arguments.emplace_back();
  for (size_t index = 0; index < outputs.size(); ++index) {
    const Array& output = outputs[index];
    const bool has_gradient = output.defined() && is_floating(output.dtype());
    weights.operands.push_back({.array = has_gradient
                                             ? weights_for(index, output.dtype(), output.shape())
                                             : Array(i64, {0}),
                                .ordinary_lo = -2,
                                .ordinary_hi = 2});
  }
  return arguments;
}

/// Takes arguments `with_weights`. `array` is the operand at `index`.
Side gradient_of(const Pass& pass, size_t index, const Array& array) {
  return [&, index](Arguments arguments) {
    Backward backward = pass.backward;
    backward.weights = std::move(arguments.back().operands);
    arguments.pop_back();
    const std::optional<Returned> returned = try_call(pass.function, arguments, backward);
    return returned ? gradient_in(*returned, index, array) : Array();
  };
}

/// `wanted` says in words where `want` comes from.
void expect_like(Subject& subject, const Pass& got, const Pass& want,
                 std::optional<Tolerance> tolerance, std::string_view label,
                 std::string_view wanted) {
  // The gradient has passed through each output's dtype.
  DType precision = subject.precision;
  for (const size_t output : got.returned.tracked)
    precision = coarsest(precision, got.returned.outputs[output].dtype());
  const Arguments arguments = with_weights(subject.arguments(), got.returned.outputs);
  size_t next = 0;
  for (size_t argument = 0; argument < arguments.size(); ++argument) {
    for (size_t position = 0; position < arguments[argument].operands.size(); ++position) {
      const size_t index = next++;
      if (!arguments[argument].requires_grad) continue;
      const Array& array = arguments[argument].operands[position].array;
      const Comparison comparison{
          .arguments = arguments,
          .got = gradient_in(got.returned, index, array),
          .want = gradient_in(want.returned, index, array),
          .got_for = gradient_of(got, index, array),
          .want_for = gradient_of(want, index, array),
          .rules = {.tolerance = tolerance,
                    .is_gradient = true,
                    .precision = coarsest(precision, array.dtype())},
          .other_size = [&] { return mean_slope(subject, argument, position); }};
      if (const auto wrong = difference(comparison, subject.evidence)) {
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

bool is_same_function_in(DType dtype, Subject& subject) {
  const Function& function = subject.function();
  const Function wide =
      preceded_by(function, [&](const Arguments& arguments) { return widened(arguments, dtype); });
  const auto agrees = [&](const Arguments& arguments) {
    const std::optional<Returned> got = try_call(function, arguments);
    const std::optional<Returned> want = try_call(wide, arguments);
    Evidence unused;
    return !got || !want ||
           !difference(arguments, function, got->outputs, wide, want->outputs,
                       {.precision = subject.precision}, unused);
  };
  // An epsilon shows on small values.
  return agrees(subject.arguments()) && agrees(small(subject.arguments(), 8192));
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

std::optional<std::string> sf::detail::gradient_difference(const Arguments& arguments,
                                                           const Array& got, const Array& want,
                                                           const GradientOf& got_for,
                                                           const GradientOf& want_for) {
  const auto or_nothing = [](const GradientOf& side) {
    return [&side](const Arguments& others) {
      Array gradient;
      refuses([&] { gradient = side(others); });
      return gradient;
    };
  };
  checks::Evidence unused;
  return difference(
      checks::Comparison{
          arguments, got, want, or_nothing(got_for), or_nothing(want_for), {.is_gradient = true}},
      unused);
}
