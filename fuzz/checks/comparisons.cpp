// The checks that compare a call with one other.
#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include <shapefuzz/device.h>

#include "fuzz/checks/comparison.h"
#include "fuzz/checks/definition.h"
#include "fuzz/checks/gradient_comparisons.h"
#include "fuzz/checks/reference.h"
#include "fuzz/checks/variations.h"

namespace sf {
namespace checks {
namespace {

/// `other` gave `want`, and `wanted` says in words what it is.
void expect_like(Subject& subject, const Function& other, const Outputs& want,
                 std::optional<Tolerance> tolerance, std::string_view label,
                 std::string_view wanted) {
  if (const auto wrong =
          difference(subject.arguments(), subject.function(), subject.outputs(), other, want,
                     {.tolerance = tolerance, .precision = subject.precision}, subject.evidence)) {
    fail(label, fmt::format("{}, as {}", *wrong, wanted));
  }
}

void compare_layouts(Subject& subject, std::optional<Tolerance> tolerance) {
  subject.outputs();
  subject.evidence.cause = "every argument was contiguous";
  if (!is_contiguous(subject.arguments())) {
    const Function on_copies = preceded_by(subject.function(), contiguous);
    // If the copies are refused, that is a case of its own.
    subject.evidence.cause = "contiguous copies of the arguments were discarded, or raised";
    if (const auto want = try_call(on_copies, subject.arguments())) {
      expect_like(subject, on_copies, want->outputs, tolerance, "layout_independent",
                  "for contiguous copies");
    }
  }
  compare_gradient_layouts(subject, tolerance, "layout_independent");
}

void compare_devices(Subject& subject, std::optional<Tolerance> tolerance) {
  subject.outputs();
  if (device_name() == "cpu") return;
  const Function on_cpu{.call = [&](const detail::Call& one) {
    const OnCpu scope;
    return subject.function().call(one);
  }};
  const Returned want =
      call_or_fail(on_cpu, subject.arguments(), "device_independent", "on the CPU");
  expect_like(subject, on_cpu, want.outputs, tolerance, "device_independent", "on the CPU");
}

enum class Digits : uint8_t { few, of_float32, more };

Digits digits_of(const Outputs& outputs) {
  Digits digits = Digits::few;
  for (const Array& output : outputs) {
    if (!output.defined() || output.dtype() != f64) continue;
    for (const double value : output.reals()) {
      if (!std::isfinite(value)) continue;
      if (round_to(f32, value) != value) return Digits::more;
      if ((std::bit_cast<uint32_t>(static_cast<float>(value)) & 0xff) != 0)
        digits = Digits::of_float32;
    }
  }
  return digits;
}

/// `uses_float64` is set once a case has shown it, which saves a call in the others.
void compare_precisions(Subject& subject, std::optional<Tolerance> tolerance, bool& uses_float64) {
  subject.outputs();
  const Arguments& arguments = subject.arguments();
  const Function precise = preceded_by(subject.function(), in_float64);
  const Returned want = call_or_fail(precise, arguments, "close_to_float64",
                                     "in float64, to which it must cast any weights,");
  expect_like(subject, precise, want.outputs, tolerance, "close_to_float64", "in float64");
  if (uses_float64 || coarsest_dtype(arguments) != f32) return;
  const auto returned = try_call(precise, ordinary(in_float64(arguments), is_floating, 0));
  const Digits digits = returned ? digits_of(returned->outputs) : Digits::few;
  uses_float64 = digits == Digits::more;
  if (digits == Digits::of_float32) {
    subject.evidence = {.cause = "the function computes in float32 for float64 arguments too"};
  }
}

void compare_functions(Subject& subject, const Function& reference,
                       std::optional<Tolerance> tolerance) {
  const Returned& got = subject.returned();
  const Returned want =
      call_or_fail(reference, subject.arguments(), "reference", "as the reference ran,");
  expect_match(subject.arguments(), {subject.function(), got}, {reference, want},
               {.tolerance = tolerance, .precision = subject.precision}, subject.evidence);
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
  return checks::make_check(
      {.name = "layout_independent", .prepare = prepare, .varies_incoming = true});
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
    return [tolerance, uses_float64 = false](checks::Subject& subject) mutable {
      checks::compare_precisions(subject, tolerance, uses_float64);
    };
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
