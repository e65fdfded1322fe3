// matches: compares a function with its reference.

#include <fmt/format.h>

#include <algorithm>

#include "fuzz/checks/checks.h"
#include "fuzz/checks/gradients.h"

namespace sf::checks {
namespace {

/// The part of `text` around where it first differs from `other`.
std::string around_difference(std::string_view text, std::string_view other) {
  constexpr size_t context = 60;
  if (text.empty()) return "tensor";
  const auto common = static_cast<size_t>(std::ranges::mismatch(text, other).in1 - text.begin());
  const size_t start = common > context ? common - context : 0;
  return fmt::format("{}{}{}", start > 0 ? "..." : "", text.substr(start, 2 * context),
                     start + (2 * context) < text.size() ? "..." : "");
}

/// A reference may compute in a wider dtype than the arguments, and need not cast back.
bool is_fit_dtype(const Comparison& comparison) {
  const DType got = comparison.got.dtype();
  const DType want = comparison.want.dtype();
  if (got == want) return true;
  if (is_floating(got) != is_floating(want) || size_of(got) >= size_of(want)) return false;
  if (got == f32) return !depends_on(comparison, [](DType dtype) { return dtype == f64; });
  if (is_floating(got) && epsilon_of(comparison.rules.precision) >= epsilon_of(got)) return true;
  const auto is_own = [&](DType dtype) { return dtype == got; };
  if (!has_array(comparison.arguments, is_own)) return false;
  // An argument that is not used gives the result no dtype, unless none is used.
  return !has_array(comparison.arguments, std::not_fn(is_own)) || depends_on(comparison, is_own) ||
         !depends_on(comparison, std::not_fn(is_own));
}

/// That of a complex or float8 output, which the array does not show; else empty.
std::string_view converted_dtype(const detail::Structure& structure, size_t output) {
  for (const auto& [position, name] : structure.converted) {
    const auto type = position == output ? signature::element_type_named(name) : std::nullopt;
    if (type) return name_of(*type);
  }
  return {};
}

/// `is_fit_dtype` judges the width of two complex results.
std::optional<std::string> wrong_kind(std::string_view got, std::string_view want) {
  if (got == want || (got.starts_with('c') && want.starts_with('c'))) return std::nullopt;
  return got.empty() ? fmt::format("want dtype {}, as the reference has", want)
                     : fmt::format("got dtype {}, which the reference has not", got);
}

/// If they do, it was rounding that put the two on either side of a jump.
bool agree_when_widened(const Comparison& comparison) {
  for (const DType dtype : {f64, f32}) {
    Comparison wide = widened(comparison, dtype);
    wide.rules = {.excuses_jumps = false,
                  .precision = fed_precision(comparison, evident_precision(comparison))};
    Evidence unused;
    if (wide.got.defined() && wide.want.defined()) return !difference(wide, unused);
  }
  return false;
}

/// Unlike two calls of one function, two functions must put a threshold in the same place.
std::optional<std::string> wrong_value(Comparison comparison, Evidence& evidence) {
  evidence.has_met_jump = false;
  std::optional<std::string> wrong = difference(comparison, evidence);
  if (wrong || !evidence.has_met_jump) return wrong;
  comparison.rules.excuses_jumps = false;
  wrong = difference(comparison, evidence);
  if (wrong && (!is_finite(comparison.got) || !agree_when_widened(comparison))) return wrong;
  evidence.has_compared = true;
  return std::nullopt;
}

Run prepare_matches(const Signature& signature, const Check& check) {
  if (!check.reference) throw runner::InputError("it needs a reference; use sf::matches, or ref=");
  Function fit = fitted(signature, *check.reference, "the reference");
  if (!check.reference->returns_values)
    throw runner::InputError("the reference returns no tensor or number");
  return [reference = std::move(fit)](Subject& subject) {
    const Returned& got = subject.returned();
    const Returned want =
        call_or_fail(reference, subject.arguments(), "reference", "as the reference ran,");
    expect_match(subject.arguments(), {subject.function(), got}, {reference, want}, subject.rules,
                 subject.evidence);
    compare_with_reference_gradients(subject, reference);
  };
}

}  // namespace

void expect_match(const Arguments& arguments, const Answer& got, const Answer& want, Rules rules,
                  Evidence& evidence) {
  rules.has_reference = true;
  const Outputs& gots = got.returned.outputs;
  const Outputs& wants = want.returned.outputs;
  const detail::Structure& own = got.returned.structure;
  const detail::Structure& other = want.returned.structure;
  if (own.text != other.text || gots.size() != wants.size()) {
    fail("reference", fmt::format("got {}, want {}", around_difference(own.text, other.text),
                                  around_difference(other.text, own.text)));
  }
  for (size_t output = 0; output < gots.size(); ++output) {
    const Comparison comparison{arguments,
                                gots[output],
                                wants[output],
                                output_of(got.function, output),
                                output_of(want.function, output),
                                rules};
    const bool is_number = std::ranges::binary_search(own.numbers, output) ||
                           std::ranges::binary_search(other.numbers, output);
    std::optional<std::string> wrong = wrong_value(comparison, evidence);
    if (!wrong && !is_number && gots[output].defined() && !is_fit_dtype(comparison)) {
      wrong = fmt::format("got dtype {}, want {}", name_of(gots[output].dtype()),
                          name_of(wants[output].dtype()));
    }
    if (!wrong) wrong = wrong_kind(converted_dtype(own, output), converted_dtype(other, output));
    if (wrong) fail("reference", output_prefix(output, gots) + *wrong);
  }
}

std::vector<Definition> reference_checks() {
  return {{.name = "matches", .prepare = prepare_matches}};
}

}  // namespace sf::checks
