// The checks that compare a call with one other.
#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include <shapefuzz/device.h>

#include "fuzz/checks/checks.h"
#include "fuzz/checks/gradients.h"

namespace sf::checks {
namespace {

/// `other` gave `want`, and `wanted` says in words what it is.
void expect_like(Subject& subject, const Function& other, const Outputs& want,
                 std::string_view label, std::string_view wanted) {
  if (const auto wrong = difference(subject.arguments(), subject.function(), subject.outputs(),
                                    other, want, subject.rules, subject.evidence)) {
    fail(label, fmt::format("{}, as {}", *wrong, wanted));
  }
}

void check_layouts(Subject& subject) {
  subject.outputs();
  subject.evidence.cause = "every argument was contiguous";
  if (!is_contiguous(subject.arguments())) {
    const Function on_copies = preceded_by(subject.function(), contiguous);
    // If the copies are refused, that is a case of its own.
    subject.evidence.cause = "contiguous copies of the arguments were discarded, or raised";
    if (const auto want = try_call(on_copies, subject.arguments())) {
      expect_like(subject, on_copies, want->outputs, "layout_independent", "for contiguous copies");
    }
  }
  compare_gradient_layouts(subject, "layout_independent", subject.evidence);
}

void check_devices(Subject& subject) {
  subject.outputs();
  if (device_name() == "cpu") return;
  const Function on_cpu{.call = [&](const detail::Call& one) {
    const OnCpu scope;
    return subject.function().call(one);
  }};
  const Returned want =
      call_or_fail(on_cpu, subject.arguments(), "device_independent", "on the CPU");
  expect_like(subject, on_cpu, want.outputs, "device_independent", "on the CPU");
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

/// In at least two of three draws, since one may be ill-conditioned by chance.
bool differs_on_ordinary_values(const Subject& subject, const Function& precise) {
  int differing = 0;
  for (int trial = 0; trial < 3 && differing < 2 && trial - differing < 2; ++trial) {
    const Arguments others = ordinary(subject.arguments(), is_floating, trial);
    const auto got = try_call(subject.function(), others);
    const auto want = try_call(precise, others);
    Evidence unused;
    if (!got || !want ||
        difference(others, subject.function(), got->outputs, precise, want->outputs, subject.rules,
                   unused))
      ++differing;
  }
  return differing == 2;
}

/// `uses_float64` is set once a case has shown it, which saves a call in the others.
void check_precisions(bool& uses_float64, bool is_for_ordinary_values, Subject& subject) {
  subject.outputs();
  const Arguments& arguments = subject.arguments();
  const Function precise = widened(subject.function(), f64);
  const Returned want = call_or_fail(precise, arguments, "close_to_float64",
                                     "in float64, to which it must cast any weights,");
  try {
    expect_like(subject, precise, want.outputs, "close_to_float64", "in float64");
  } catch (const Mismatch&) {
    if (!is_for_ordinary_values || differs_on_ordinary_values(subject, precise)) throw;
  }
  if (uses_float64 || coarsest_dtype(arguments) != f32) return;
  const auto returned = try_call(precise, ordinary(widened(arguments, f64), is_floating, 0));
  const Digits digits = returned ? digits_of(returned->outputs) : Digits::few;
  uses_float64 = digits == Digits::more;
  if (digits == Digits::of_float32) {
    subject.evidence = {.cause = "the function computes in float32 for float64 arguments too"};
  }
}

bool has_layouts(const signature::Parameter& parameter) {
  return !parameter.type.dtypes.empty() && !parameter.is_contiguous;
}

bool is_below_float64(const signature::Parameter& parameter) {
  return std::ranges::any_of(parameter.type.dtypes, [](signature::ElementType type) {
    return coarsest(f64, type.dtype) != f64;
  });
}

Run prepare_precisions(const Signature& signature, const Check& check) {
  if (!check.text.empty() && check.text != "ordinary")
    throw runner::InputError(R"(its only option is "ordinary")");
  return needing("a tensor of f32, f16 or bf16", is_below_float64,
                 std::bind_front(check_precisions, false, !check.text.empty()))(signature, check);
}

}  // namespace

std::vector<Definition> comparing_checks() {
  return {
      {.name = "layout_independent",
       .prepare = needing("a tensor that is not marked `contiguous`", has_layouts, check_layouts),
       .varies_incoming = true},
      {.name = "device_independent", .prepare = always(check_devices), .needs_device = true},
      {.name = "close_to_float64", .prepare = prepare_precisions, .takes_text = true},
  };
}

}  // namespace sf::checks
