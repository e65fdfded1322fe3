// The checks that are exact, and need no measure of rounding.
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <malloc.h>

#include <algorithm>

#include "fuzz/checks/comparison.h"
#include "fuzz/checks/definition.h"
#include "fuzz/property/backend.h"

namespace sf {
namespace checks {
namespace {

/// A Mismatch of `expect` fails the check `label`, with `prefix` before its message.
void expect_of(std::string_view label, const std::string& prefix,
               const std::function<void()>& expect) {
  if (const auto wrong = mismatch_of(expect)) fail(label, prefix + *wrong);
}

void check_unchanged(Subject& subject) {
  const Arguments& after = subject.arguments_after_call();
  subject.evidence = {.has_compared = count_elements(after) > 0,
                      .cause = "the arguments hold no tensor element"};
  for (size_t index = 0; index < after.size(); ++index) {
    const std::vector<Operand>& before = subject.arguments()[index].operands;
    for (size_t position = 0; position < before.size(); ++position) {
      expect_of("inputs_unchanged",
                operand_name(subject.signature().parameters[index], position) + ": ", [&] {
                  expect_unchanged("", after[index].operands[position].array,
                                   before[position].array);
                });
    }
  }
}

void check_finite_gradients(const Subject& subject) {
  const Arguments& arguments = subject.arguments();
  const Outputs gradients = call(subject.function(), arguments, Backward{}).gradients;
  size_t next = 0;
  for (size_t index = 0; index < arguments.size(); ++index) {
    for (size_t position = 0; position < arguments[index].operands.size(); ++position) {
      const Array& gradient = gradients[next++];
      if (!gradient.defined()) continue;
      const std::string name = operand_name(subject.signature().parameters[index], position);
      expect_of("finite: gradient", fmt::format("gradient of {}: ", name),
                [&] { expect_finite("", gradient); });
    }
  }
}

void check_finite(Subject& subject) {
  const Outputs& outputs = subject.outputs();
  if (!is_finite(subject.arguments())) {
    subject.evidence.cause = "the arguments were not finite";
    return;
  }
  for (size_t output = 0; output < outputs.size(); ++output) {
    if (!outputs[output].defined()) continue;
    subject.evidence.has_compared |= outputs[output].numel() > 0;
    subject.evidence.cause = "the result is empty";
    expect_of("finite", output_prefix(output, outputs),
              [&] { expect_finite("", outputs[output]); });
  }
  if (std::ranges::any_of(subject.arguments(), &Argument::requires_grad))
    check_finite_gradients(subject);
}

/// While one lives, new memory holds the complement of `byte`, so that reading it unwritten shows.
class FilledMemory {
 public:
  explicit FilledMemory(int byte) { mallopt(M_PERTURB, byte); }
  FilledMemory(const FilledMemory&) = delete;
  FilledMemory& operator=(const FilledMemory&) = delete;
  ~FilledMemory() { mallopt(M_PERTURB, 0); }
};

void check_repeatable(Subject& subject) {
  const auto call_with = [&](int byte) {
    const FilledMemory filled(byte);
    return subject.function().call({.arguments = cloned(subject.arguments())}).outputs;
  };
  runner::current_backend().before_case();
  const Outputs first = call_with(0xC0);
  const Outputs second = call_with(0xBE);
  if (const auto wrong = difference(subject.arguments(), subject.function(), second,
                                    subject.function(), first, {Tolerance{}}, subject.evidence)) {
    fail("repeatable", *wrong + ", as in the first call");
  }
}

void check_type(const Subject& subject, const signature::TensorType& type, const Array& got) {
  const signature::Input& input = subject.input();
  if (const auto shape = shape_of(type, input.dims, input.leading)) expect_shape("", got, *shape);
  const std::optional<DType> named = named_dtype(type, subject.signature(), input);
  const std::vector<DType> allowed = named ? std::vector{*named} : type.dtypes;
  if (allowed.empty() || std::ranges::count(allowed, got.dtype()) > 0) return;
  std::vector<std::string_view> names;
  std::ranges::transform(allowed, std::back_inserter(names),
                         [](DType dtype) { return name_of(dtype); });
  fail("", fmt::format("got dtype {}, want {}", name_of(got.dtype()), fmt::join(names, " or ")));
}

void check_types(Subject& subject, const std::vector<signature::TensorType>& types) {
  const Outputs& outputs = subject.outputs();
  subject.evidence.has_compared = true;
  if (outputs.size() != types.size()) {
    fail("returns", fmt::format("got {} outputs, want {}", outputs.size(), types.size()));
  }
  for (size_t output = 0; output < outputs.size(); ++output) {
    expect_of("returns", output_prefix(output, outputs),
              [&] { check_type(subject, types[output], outputs[output]); });
  }
}

}  // namespace
}  // namespace checks

Check inputs_unchanged() {
  return checks::make_check({.name = "inputs_unchanged",
                             .prepare = checks::always(checks::check_unchanged),
                             .needs_outputs = false,
                             .is_exact = true});
}

Check finite() {
  return checks::make_check(
      {.name = "finite", .prepare = checks::always(checks::check_finite), .is_exact = true});
}

Check repeatable() {
  return checks::make_check({.name = "repeatable",
                             .prepare = checks::always(checks::check_repeatable),
                             .is_exact = true});
}

Check returns(std::string types) {
  const auto prepare =
      [text = std::move(types)](const signature::Signature& signature) -> checks::Run {
    return [parsed = parse_results(text, signature)](checks::Subject& subject) {
      checks::check_types(subject, parsed);
    };
  };
  return checks::make_check({.name = "returns", .prepare = prepare, .is_exact = true});
}

}  // namespace sf
