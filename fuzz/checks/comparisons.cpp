// The checks that compare a call with one other.
#include <fmt/format.h>

#include <algorithm>

#include <shapefuzz/device.h>

#include "fuzz/checks/definition.h"
#include "fuzz/checks/yardstick.h"

namespace sf {
namespace checks {
namespace {

using Jumps = Yardstick::Jumps;

/// `wanted` says where the wanted values come from.
void expect_like(Subject& subject, Yardstick yardstick, std::string_view label,
                 std::string_view wanted) {
  if (const auto wrong = yardstick.difference(subject.outputs())) {
    fail(label, fmt::format("{}, as {}", *wrong, wanted));
  }
}

void compare_layouts(Subject& subject, std::optional<Tolerance> tolerance) {
  subject.outputs();
  Arguments plain = subject.arguments();
  bool differs = false;
  for (Argument& argument : plain) {
    for (Operand& operand : argument.operands) {
      const Array copy = operand.array.copy();
      differs |= copy.strides() != operand.array.strides() || operand.array.offset() != 0;
      operand.array = copy;
      operand.layout = {};
    }
  }
  if (!differs) return;
  // If the copies are refused, that is a case of its own.
  if (const auto wanted = try_call(subject.function(), plain)) {
    expect_like(subject,
                {subject.function(), plain, wanted->outputs, coarsest_dtype(plain), tolerance},
                "layout_independent", "for contiguous copies");
  }
}

void compare_devices(Subject& subject, std::optional<Tolerance> tolerance) {
  subject.outputs();
  if (device_name() == "cpu") return;
  const Arguments& arguments = subject.arguments();
  const OnCpu scope;
  const Outputs wanted =
      call_or_fail(subject.function(), arguments, "device_independent", "on the CPU");
  expect_like(subject,
              {subject.function(), arguments, wanted, coarsest_dtype(arguments), tolerance},
              "device_independent", "on the CPU");
}

void compare_precisions(Subject& subject, std::optional<Tolerance> tolerance) {
  subject.outputs();
  const Arguments precise = in_float64(subject.arguments());
  const Outputs wanted = call_or_fail(subject.function(), precise, "close_to_float64",
                                      "in float64, to which it must cast any weights,");
  expect_like(subject,
              {subject.function(), precise, wanted, coarsest_dtype(subject.arguments()), tolerance},
              "close_to_float64", "in float64");
}

/// If they do, it was rounding that put the two on either side of a jump.
bool agree_in_float64(const Subject& subject, const Function& reference) {
  const Arguments precise = in_float64(subject.arguments());
  const std::optional<Returned> got = try_call(subject.function(), precise);
  const std::optional<Returned> wanted = try_call(reference, precise);
  if (!got || !wanted) return false;
  Yardstick yardstick(reference, precise, wanted->outputs, coarsest_dtype(subject.arguments()), {});
  return !yardstick.difference(got->outputs, Jumps::count);
}

void compare_functions(Subject& subject, const Function& reference,
                       std::optional<Tolerance> tolerance) {
  const Outputs& got = subject.outputs();
  const Arguments& arguments = subject.arguments();
  Yardstick yardstick(reference, arguments,
                      call_or_fail(reference, arguments, "reference", "as the reference ran,"),
                      coarsest_dtype(arguments), tolerance);
  const std::optional<std::string> wrong = yardstick.difference(got, Jumps::count);
  if (!wrong) return;
  const auto is_finite_output = [](const Array& output) {
    return !output.defined() || is_finite(output);
  };
  const bool is_at_jump = std::ranges::all_of(got, is_finite_output) && !yardstick.difference(got);
  if (!is_at_jump || !agree_in_float64(subject, reference)) fail("reference", *wrong);
}

bool has_layouts(const signature::Parameter& parameter) {
  return !parameter.type.dtypes.empty() && !parameter.is_contiguous;
}

bool is_below_float64(const signature::Parameter& parameter) {
  return std::ranges::any_of(parameter.type.dtypes,
                             [](DType dtype) { return is_floating(dtype) && dtype != f64; });
}

}  // namespace
}  // namespace checks

Check layout_independent(std::optional<Tolerance> tolerance) {
  const auto prepare = [=](const signature::Signature& signature) -> checks::Run {
    if (std::ranges::none_of(signature.parameters, checks::has_layouts)) {
      throw runner::InputError("it needs a tensor that is not marked `contiguous`");
    }
    return [=](checks::Subject& subject) { checks::compare_layouts(subject, tolerance); };
  };
  return checks::make_check({.name = "layout_independent", .prepare = prepare});
}

Check device_independent(std::optional<Tolerance> tolerance) {
  const auto run = [=](checks::Subject& subject) { checks::compare_devices(subject, tolerance); };
  return checks::make_check(
      {.name = "device_independent", .prepare = checks::always(run), .needs_device = true});
}

Check close_to_float64(std::optional<Tolerance> tolerance) {
  const auto prepare = [=](const signature::Signature& signature) -> checks::Run {
    if (std::ranges::none_of(signature.parameters, checks::is_below_float64)) {
      throw runner::InputError("it needs a tensor of f32, f16 or bf16");
    }
    return [=](checks::Subject& subject) { checks::compare_precisions(subject, tolerance); };
  };
  return checks::make_check({.name = "close_to_float64", .prepare = prepare});
}

Check detail::matches(Function reference, std::optional<Tolerance> tolerance) {
  const auto prepare = [reference = std::move(reference),
                        tolerance](const signature::Signature& signature) -> checks::Run {
    checks::require_fit(signature, reference, "the reference");
    if (!reference.returns_values)
      throw runner::InputError("the reference returns no tensor or number");
    return
        [=](checks::Subject& subject) { checks::compare_functions(subject, reference, tolerance); };
  };
  return checks::make_check({.name = "matches", .prepare = prepare});
}

}  // namespace sf
