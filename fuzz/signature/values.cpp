#include "fuzz/signature/values.h"

#include <cmath>
#include <limits>

#include "fuzz/tensor/draw_array.h"

namespace sf::signature {
namespace {

std::optional<Number> value_of(const Bound& bound, const engine::Dims& dims) {
  if (const auto* real = std::get_if<double>(&bound)) return *real;
  return std::get<Formula>(bound).expression.evaluate(dims);
}

Number just_below(Number number, DType dtype) {
  const auto* whole = std::get_if<int64_t>(&number);
  if (whole != nullptr && !is_floating(dtype) && *whole > std::numeric_limits<int64_t>::min()) {
    return *whole - 1;
  }
  return std::nextafter(engine::to_real(number), -HUGE_VAL);
}

}  // namespace

std::optional<Values> values_of(const Parameter& parameter, DType dtype, const engine::Dims& dims) {
  if (!parameter.values) return parameter.takes_any_value ? Values::any() : Values::moderate();
  const std::optional<Number> lo = value_of(parameter.values->lo, dims);
  std::optional<Number> hi = value_of(parameter.values->hi, dims);
  if (!lo || !hi) return std::nullopt;
  if (parameter.values->excludes_hi) hi = just_below(*hi, dtype);
  const Values values = Values::between(*lo, *hi);
  const engine::Range range = tensor::range_of(dtype, values);
  const bool is_empty = range.is_real ? range.real_lo > range.real_hi : range.lo > range.hi;
  const bool is_beyond =
      engine::to_real(*lo) > max_of(dtype) || engine::to_real(*hi) < -max_of(dtype) - 1;
  return is_empty || is_beyond ? std::nullopt : std::optional(values);
}

}  // namespace sf::signature
