#include "fuzz/checks/precision.h"

#include <algorithm>

#include "fuzz/checks/variations.h"
#include "fuzz/runner/backend.h"

namespace sf::checks {
namespace {

bool depends_on(const Comparison& comparison, DType dtype) {
  const std::vector<double> wants = comparison.want.reals();
  // One trial can miss, as when a relu gives zero again.
  for (uint64_t trial = 0; trial < 8; ++trial) {
    const Array moved = comparison.want_for(
        ordinary(comparison.arguments, [&](DType other) { return other == dtype; }, trial));
    if (!moved.defined()) return true;
    const auto is_same = [](double one, double other) { return distance(one, other, f64) == 0; };
    if (!std::ranges::equal(moved.reals(), wants, is_same)) return true;
  }
  // A result that is constant, as a softmax of one element is, was still computed from something.
  return is_finest(dtype, comparison.arguments) && is_floating(comparison.got.dtype()) &&
         !has_array(comparison.arguments, std::not_fn(is_floating));
}

}  // namespace

bool is_finest(DType dtype, const Arguments& arguments) {
  return has_array(arguments, is_floating) && !has_array(arguments, [&](DType other) {
    return is_floating(other) && epsilon_of(other) < epsilon_of(dtype);
  });
}

DType evident_precision(const Comparison& comparison) {
  const DType own = comparison.got.dtype();
  const DType wanted = coarsest(comparison.want.dtype(), comparison.rules.precision);
  return coarsest(wanted, !is_half(own) || is_finest(own, comparison.arguments) ? own : f32);
}

DType fed_precision(const Comparison& comparison, DType precision) {
  for (const DType dtype : {bf16, f16, f32}) {
    if (epsilon_of(dtype) <= epsilon_of(precision)) break;
    if (has_array(comparison.arguments, [&](DType other) { return other == dtype; }) &&
        depends_on(comparison, dtype)) {
      return dtype;
    }
  }
  return precision;
}

void allowing_tf32(const std::function<void(DType precision)>& check,
                   const std::function<void()>& afresh) {
  try {
    check(f64);
  } catch (const Mismatch&) {
    if (!runner::current_backend().allows_tf32()) throw;
    runner::current_backend().without_tf32(afresh);
    check(f16);
  }
}

DType coarsest_range(DType one, DType other) {
  if (!is_floating(one) || !is_floating(other)) return coarsest(one, other);
  return tiny_of(one) > tiny_of(other) ? one : other;
}

double distance(double got, double want, DType dtype) {
  if (got == want || (std::isnan(got) && std::isnan(want))) return 0;
  if (std::isnan(got) || std::isnan(want)) return HUGE_VAL;
  if (std::isfinite(got) && std::isfinite(want)) return std::abs(got - want);
  const double most = max_of(dtype);
  const double gap = std::abs(std::clamp(got, -most, most) - std::clamp(want, -most, most));
  // Only a result next to the dtype's limit can overflow by rounding. But finfo.min is not -inf.
  const bool is_limit = std::abs(got) == most || std::abs(want) == most;
  return gap < most / 16 && !is_limit ? gap : HUGE_VAL;
}

double quantile(std::vector<double>& values, double share) {
  if (values.empty()) return 0;
  const auto place =
      values.begin() + static_cast<int64_t>(share * static_cast<double>(values.size() - 1));
  std::ranges::nth_element(values, place);
  return *place;
}

}  // namespace sf::checks
