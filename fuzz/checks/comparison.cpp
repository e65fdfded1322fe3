#include "fuzz/checks/comparison.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "fuzz/checks/tolerance/model.h"
#include "fuzz/tensor/print.h"

namespace sf::checks {
namespace {

bool is_identical(const Array& got, const Array& want) {
  return got.dtype() == want.dtype() && got.is_contiguous() && want.is_contiguous() &&
         std::memcmp(got.data(), want.data(), got.numel() * size_of(got.dtype())) == 0;
}

/// Whether more than `excused` of its elements are numbers.
bool has_numbers(const Array& array, int64_t excused) {
  if (array.numel() <= excused) return false;
  if (!is_floating(array.dtype())) return true;
  if (excused == 0 && !std::isnan(array.as_strided({}, {}, array.offset()).reals()[0])) return true;
  return std::ranges::count_if(array.reals(), [](double x) { return !std::isnan(x); }) > excused;
}

void count(const Array& want, int64_t at_jumps, Evidence& evidence) {
  if (has_numbers(want, at_jumps)) {
    (is_floating(want.dtype()) ? evidence.has_compared : evidence.has_compared_integers) = true;
  } else if (at_jumps > 0) {
    evidence.cause = "a single rounding of the arguments changes the whole result";
  } else if (want.numel() > 0) {
    evidence.has_met_only_nan = true;
  } else {
    evidence.cause = "the result is empty";
  }
}

std::vector<Suspect> unequal_integers(const Array& got, const Array& want) {
  const std::vector<int64_t> gots = got.integers();
  const std::vector<int64_t> wants = want.integers();
  std::vector<Suspect> suspects;
  for (size_t position = 0; position < gots.size(); ++position) {
    if (gots[position] == wants[position]) continue;
    suspects.push_back({.position = static_cast<int64_t>(position),
                        .got = static_cast<double>(gots[position]),
                        .want = static_cast<double>(wants[position]),
                        .error = std::max(1.0, std::abs(static_cast<double>(gots[position]) -
                                                        static_cast<double>(wants[position])))});
  }
  return suspects;
}

/// The median size of the elements that differ. One that is equal, such as a mask's -1e9, says
/// nothing of the rest.
double typical_size(const std::vector<double>& gots, const std::vector<double>& wants) {
  constexpr size_t most_sampled = 1024;
  const auto sampled = [&](size_t stride) {
    std::vector<double> sizes;
    for (size_t position = 0; position < wants.size(); position += stride) {
      if (gots[position] != wants[position] && std::isfinite(wants[position]))
        sizes.push_back(std::abs(wants[position]));
    }
    return sizes;
  };
  const size_t stride = (wants.size() / most_sampled) | 1;
  std::vector<double> sizes = sampled(stride);
  if (stride > 1 && sizes.size() < 16) sizes = sampled(1);
  return quantile(sizes, 0.5);
}

/// The elements that differ by more than a few roundings of their own or the typical size.
std::vector<Suspect> beyond_rounding(const Comparison& comparison, DType precision) {
  const std::vector<double> gots = comparison.got.reals();
  const std::vector<double> wants = comparison.want.reals();
  const DType dtype = comparison.got.dtype();
  const double rounding = is_floating(dtype) ? usual_error(precision) : 0;
  // No relative tolerance alone can be met by a sum that cancels, so it adds to the rounding.
  const double relative = comparison.rules.tolerance.value_or(Tolerance{}).relative;
  const double smallest = tiny_of(coarsest_range(dtype, comparison.want.dtype()));
  std::optional<double> typical;
  std::vector<Suspect> suspects;
  for (size_t position = 0; position < wants.size(); ++position) {
    const double got = gots[position];
    const double want = wants[position];
    if (std::abs(got - want) <= (rounding + relative) * std::abs(want) && std::isfinite(want))
      continue;
    double error = distance(got, want, dtype);
    if (error == 0) continue;
    if (!typical) typical = std::max(typical_size(gots, wants), smallest);
    const double size = std::isfinite(want) ? std::abs(want) : max_of(dtype);
    error -= relative * size;
    if (error <= rounding * std::max(size, *typical)) continue;
    suspects.push_back({.position = static_cast<int64_t>(position),
                        .got = got,
                        .want = want,
                        .error = error,
                        .size = std::isfinite(want) ? std::max(size, *typical) : 0});
  }
  return suspects;
}

std::string describe(const Comparison& comparison, const std::vector<Suspect>& wrong) {
  return tensor::difference_string(comparison.got, comparison.want, wrong.front().position,
                                   std::ssize(wrong));
}

/// What `got`'s dtype cannot hold is rightly infinite there.
Array overflowed(const Array& want, DType dtype) {
  if (!is_floating(dtype) || max_of(want.dtype()) <= max_of(dtype)) return want;
  std::vector<double> values = want.reals();
  for (double& value : values) {
    if (std::isinf(round_to(dtype, value))) value = round_to(dtype, value);
  }
  return Array::from_reals(f64, want.shape(), values);
}

std::vector<double> values_like(const Array& output, const Array& like) {
  return output.defined() && output.shape() == like.shape() ? output.reals()
                                                            : std::vector<double>();
}

/// An argument of few digits excuses only the errors that go away once it has more.
bool is_wrong_with_fine_arguments(const Comparison& comparison, DType precision) {
  const Arguments fine = widened(comparison.arguments, precision);
  const Comparison other{fine,
                         comparison.got_for(fine),
                         comparison.want_for(fine),
                         comparison.got_for,
                         comparison.want_for,
                         comparison.rules,
                         comparison.other_size};
  Evidence unused;
  return other.got.defined() && other.want.defined() && difference(other, unused);
}

}  // namespace

std::optional<std::string> difference(const Comparison& comparison, Evidence& evidence) {
  const Array& got = comparison.got;
  const Array& want = comparison.want;
  if (!want.defined()) {
    if (!got.defined()) return std::nullopt;
    return fmt::format("got {}, want an undefined tensor", type_string(got));
  }
  if (!got.defined() || got.shape() != want.shape()) {
    return mismatch_of([&] { expect_shape("", comparison.got, comparison.want.shape()); });
  }
  if (is_identical(got, want)) {
    count(want, 0, evidence);
    return std::nullopt;
  }
  if (const auto given = comparison.rules.tolerance;
      given && (given->relative == 0 || given->absolute != 0)) {
    count(want, 0, evidence);
    const Array wanted = overflowed(want, got.dtype());
    return mismatch_of([&] { expect_close("", comparison.got, wanted, *given); });
  }

  DType precision = evident_precision(comparison);
  const bool is_exact = !is_floating(got.dtype()) && !is_floating(want.dtype());
  std::vector<Suspect> suspects =
      is_exact ? unequal_integers(got, want) : beyond_rounding(comparison, precision);
  Jumps jumps;
  if (!suspects.empty() && comparison.want_for) {
    if (const DType fed = fed_precision(comparison, precision); fed != precision) {
      if (!is_exact && is_wrong_with_fine_arguments(comparison, precision))
        return describe(comparison, suspects);
      precision = fed;
      if (!is_exact) suspects = beyond_rounding(comparison, precision);
    }
    jumps = ToleranceModel(comparison, precision, suspects).run();
  }
  evidence.has_met_jump |= jumps.is_met;
  count(want, jumps.elements, evidence);
  if (suspects.empty()) return std::nullopt;
  return describe(comparison, suspects);
}

std::optional<std::string> difference(const Arguments& arguments, const Function& function,
                                      const Outputs& got, const Function& other,
                                      const Outputs& want, const Rules& rules, Evidence& evidence) {
  if (got.size() != want.size()) {
    return fmt::format("got {} outputs, want {}", got.size(), want.size());
  }
  for (size_t output = 0; output < got.size(); ++output) {
    if (const auto wrong =
            difference({arguments, got[output], want[output], output_of(function, output),
                        output_of(other, output), rules},
                       evidence)) {
      return output_prefix(output, got) + *wrong;
    }
  }
  return std::nullopt;
}

std::vector<double> got_for(const Comparison& comparison, const Arguments& arguments) {
  return values_like(comparison.got_for(arguments), comparison.want);
}

std::vector<double> wanted_for(const Comparison& comparison, const Arguments& arguments) {
  return values_like(comparison.want_for(arguments), comparison.want);
}

std::vector<double> errors_for(const Comparison& comparison, const Arguments& arguments) {
  const std::vector<double> wants = wanted_for(comparison, arguments);
  std::vector<double> errors = got_for(comparison, arguments);
  errors.resize(std::min(errors.size(), wants.size()));
  std::ranges::transform(errors, wants, errors.begin(), std::minus());
  return errors;
}

Comparison widened(const Comparison& comparison, DType dtype) {
  const auto wide = [dtype](const Side& side) -> Side {
    return [&side, dtype](const Arguments& arguments) { return side(widened(arguments, dtype)); };
  };
  const Side got = wide(comparison.got_for);
  const Side want = wide(comparison.want_for);
  const Arguments& arguments = comparison.arguments;
  return {arguments, got(arguments), want(arguments), got, want, comparison.rules};
}

Side output_of(const Function& function, size_t output) {
  return [&function, output](const Arguments& arguments) {
    const std::optional<Returned> returned = try_call(function, arguments);
    return returned && output < returned->outputs.size() ? returned->outputs[output] : Array();
  };
}

std::optional<std::string> mismatch_of(const std::function<void()>& expect) {
  try {
    expect();
    return std::nullopt;
  } catch (const Mismatch& mismatch) {
    return mismatch.message;
  }
}

}  // namespace sf::checks
