#include <fmt/format.h>

#include <algorithm>

#include <shapefuzz/detail/gradients.h>

#include "fuzz/checks/comparison.h"
#include "fuzz/checks/gradients.h"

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
double mean_slope(const Subject& subject, OperandPlace place) {
  constexpr uint64_t trials = 8;
  double outputs = 0;
  double inputs = 0;
  for (uint64_t trial = 0; trial < trials; ++trial) {
    const Arguments here = ordinary(subject.arguments(), is_floating, trial);
    Arguments there = here;
    const Arguments others = ordinary(here, is_floating, trials + trial);
    place.in(there) = place.in(others);
    const std::optional<Returned> before = try_call(subject.function(), here);
    const std::optional<Returned> after = try_call(subject.function(), there);
    if (!before || !after || before->outputs.size() != after->outputs.size()) continue;
    for (size_t output = 0; output < before->outputs.size(); ++output)
      outputs += squared_distance(before->outputs[output], after->outputs[output]);
    inputs += squared_distance(place.in(here), place.in(there));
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

/// A gradient past those of the arguments is that of a module's weights, all in a row.
std::optional<std::string> gradient_difference(Subject& subject, const Pass& got, const Pass& want,
                                               Evidence& evidence) {
  // The gradient has passed through each output's dtype.
  DType precision = subject.rules.precision;
  for (const size_t output : got.returned.tracked)
    precision = coarsest(precision, got.returned.outputs[output].dtype());
  const Arguments arguments = with_weights(subject.arguments(), got.returned.outputs);
  const auto compare = [&](size_t index, const Array& like, std::function<double()> other_size) {
    return difference({.arguments = arguments,
                       .got = gradient_in(got.returned, index, like),
                       .want = gradient_in(want.returned, index, like),
                       .got_for = gradient_of(got, index, like),
                       .want_for = gradient_of(want, index, like),
                       .rules = {.tolerance = subject.rules.tolerance,
                                 .is_gradient = true,
                                 .precision = coarsest(precision, like.dtype())},
                       .other_size = std::move(other_size)},
                      evidence);
  };
  size_t next = 0;
  for (const OperandPlace place : places_in(subject.arguments())) {
    const size_t index = next++;
    if (!arguments[place.argument].requires_grad) continue;
    if (const auto wrong =
            compare(index, place.in(arguments), [&] { return mean_slope(subject, place); }))
      return fmt::format("gradient of {}: {}", subject.name_at(place), *wrong);
  }
  if (next >= want.returned.gradients.size()) return std::nullopt;
  const auto wrong = compare(next, want.returned.gradients[next], {});
  return wrong ? std::optional("gradient of the weights: " + *wrong) : std::nullopt;
}

/// `wanted` says in words where `want` comes from.
void expect_same_gradients(Subject& subject, const Pass& got, const Pass& want,
                           std::string_view label, std::string_view wanted, Evidence& evidence) {
  if (const auto wrong = gradient_difference(subject, got, want, evidence))
    fail(label, fmt::format("{}, as {}", *wrong, wanted));
}

}  // namespace

void compare_gradient_precisions(Subject& subject, DType dtype, const Returned& wanted) {
  const Function wide = widened(subject.function(), dtype);
  const Returned own = call(subject.function(), subject.arguments(), Backward{});
  // Two runs of one backward pass can agree and both be wrong, so they are no evidence.
  Evidence unused;
  expect_same_gradients(subject, {subject.function(), {}, own}, {wide, {}, wanted},
                        "gradients_match: own dtype", dtype == f64 ? "in float64" : "in float32",
                        unused);
}

void compare_with_reference_gradients(Subject& subject, const Function& reference) {
  const Arguments& arguments = subject.arguments();
  if (std::ranges::none_of(arguments, &Argument::requires_grad)) return;
  // A reference need not be differentiable.
  std::optional<Returned> want = try_call(reference, arguments, Backward{});
  if (!want || std::ranges::none_of(want->gradients, &Array::defined)) return;
  constexpr std::string_view label = "reference: gradient";
  const Returned got =
      call_or_fail(subject.function(), arguments, label, "in the backward pass,", Backward{});
  for (size_t index = 0; index < want->gradients.size(); ++index) {
    if (!want->gradients[index].defined()) want->gradients[index] = got.gradients[index];
  }
  Evidence unused;
  expect_same_gradients(subject, {subject.function(), {}, got}, {reference, {}, *want}, label,
                        "the reference has it", unused);
}

std::optional<std::string> gradient_difference(Subject& subject, const Answer& got,
                                               const Answer& want) {
  Evidence unused;
  return gradient_difference(subject, {got.function, {}, got.returned},
                             {want.function, {}, want.returned}, unused);
}

bool is_same_function_in(DType dtype, Subject& subject) {
  const Function& function = subject.function();
  const Function wide = widened(function, dtype);
  const auto agrees = [&](const Arguments& arguments) {
    const std::optional<Returned> got = try_call(function, arguments);
    const std::optional<Returned> want = try_call(wide, arguments);
    Evidence unused;
    return !got || !want ||
           !difference(arguments, function, got->outputs, wide, want->outputs,
                       {.precision = subject.rules.precision}, unused);
  };
  // An epsilon shows on small values.
  return agrees(subject.arguments()) && agrees(small(subject.arguments(), 8192));
}

void compare_gradient_layouts(Subject& subject, std::string_view check, Evidence& evidence) {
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
  expect_same_gradients(
      subject, {subject.function(), strided, got}, {on_copies, copied, *want}, label,
      "for contiguous copies of the arguments and of the incoming gradient", evidence);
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
