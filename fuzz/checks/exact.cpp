// The checks that are exact, and need no measure of rounding.
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <malloc.h>

#include <algorithm>
#include <ranges>

#include "fuzz/checks/checks.h"
#include "fuzz/property/backend.h"

namespace sf::checks {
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
  for (const OperandPlace place : places_in(after)) {
    expect_of("inputs_unchanged", subject.name_at(place) + ": ",
              [&] { expect_unchanged("", place.in(after), place.in(subject.arguments())); });
  }
}

void check_finite_gradients(const Subject& subject) {
  const Arguments& arguments = subject.arguments();
  const Outputs gradients = call(subject.function(), arguments, Backward{}).gradients;
  for (size_t index = 0; const OperandPlace place : places_in(arguments)) {
    const Array& gradient = gradients[index++];
    if (!gradient.defined()) continue;
    expect_of("finite: gradient", fmt::format("gradient of {}: ", subject.name_at(place)),
              [&] { expect_finite("", gradient); });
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

void check_type(Subject& subject, signature::TensorType type, size_t output) {
  const signature::Input& input = subject.input();
  Array got = subject.outputs()[output];
  signature::ElementType own{got.dtype()};
  for (const auto& [position, name] : subject.returned().structure.converted) {
    if (position == output) own = signature::element_type_named(name).value_or(own);
  }
  if (own.is_complex) got = got.select(-1, 0);
  for (size_t axis = 0; axis < type.axes.size(); ++axis) {
    if (!type.axes[axis].is("_")) continue;
    const int64_t position = position_of(type, axis, input.leading);
    type.axes[axis].size = {
        engine::Expression(std::to_string(position < got.rank() ? got.size(position) : 1))};
  }
  if (const auto shape = shape_of(type, input.dims, input.leading)) expect_shape("", got, *shape);
  const auto named = named_dtype(type, subject.signature(), input);
  const std::vector<signature::ElementType> allowed = named ? std::vector{*named} : type.dtypes;
  if (allowed.empty() || std::ranges::count(allowed, own) > 0) return;
  const auto names = std::views::transform(allowed, [](const auto& one) { return name_of(one); });
  fail("", fmt::format("got dtype {}, want {}", name_of(own), fmt::join(names, " or ")));
}

void check_types(const std::vector<signature::TensorType>& types, Subject& subject) {
  const Outputs& outputs = subject.outputs();
  subject.evidence.has_compared = true;
  if (outputs.size() != types.size()) {
    fail("returns", fmt::format("got {} outputs, want {}", outputs.size(), types.size()));
  }
  for (size_t output = 0; output < outputs.size(); ++output) {
    expect_of("returns", output_prefix(output, outputs),
              [&] { check_type(subject, types[output], output); });
  }
}

Run prepare_returns(const Signature& signature, const Check& check) {
  return std::bind_front(check_types, parse_results(check.text, signature));
}

}  // namespace

std::vector<Definition> exact_checks() {
  return {
      {.name = "finite", .prepare = always(check_finite), .is_exact = true},
      {.name = "repeatable", .prepare = always(check_repeatable), .is_exact = true},
      {.name = "returns", .prepare = prepare_returns, .takes_text = true, .is_exact = true},
      {.name = "inputs_unchanged",
       .prepare = always(check_unchanged),
       .is_exact = true,
       .needs_outputs = false},
  };
}

}  // namespace sf::checks
