#include <algorithm>

#include "fuzz/checks/comparison.h"
#include "fuzz/property/backend.h"

namespace sf::checks {
namespace {

bool is_same(const Array& one, const Array& other) {
  const auto is_equal = [](double a, double b) { return distance(a, b, f64) == 0; };
  return one.defined() && other.defined() &&
         std::ranges::equal(one.reals(), other.reals(), is_equal);
}

/// Whether there are floating arguments, and none has more digits than `dtype`.
bool is_finest(DType dtype, const Arguments& arguments) {
  return has_array(arguments, is_floating) && !has_array(arguments, [&](DType other) {
           return is_floating(other) && epsilon_of(other) < epsilon_of(dtype);
         });
}

}  // namespace

bool depends_on(const Comparison& comparison, const Selection& selected) {
  if (!has_array(comparison.arguments, selected)) return false;
  const Side& side = comparison.want_for;
  if (!is_same(side(ordinary(comparison.arguments, selected, 0)), comparison.want)) return true;
  // The case's other values may hide it, as a mask of zeros does.
  for (uint64_t trial = 1; trial <= 4; ++trial) {
    const Arguments others = ordinary(comparison.arguments, [](DType) { return true; }, 2 * trial);
    if (!is_same(side(others), side(ordinary(others, selected, (2 * trial) + 3)))) return true;
  }
  return false;
}

DType evident_precision(const Comparison& comparison) {
  const DType own = comparison.got.dtype();
  const DType wanted = coarsest(comparison.want.dtype(), comparison.rules.precision);
  return coarsest(wanted, !is_half(own) || is_finest(own, comparison.arguments) ? own : f32);
}

DType fed_precision(const Comparison& comparison, DType precision) {
  for (const DType dtype : {bf16, f16, f32}) {
    if (epsilon_of(dtype) <= epsilon_of(precision)) break;
    if (depends_on(comparison, [&](DType other) { return other == dtype; })) return dtype;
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
    check(bf16);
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
