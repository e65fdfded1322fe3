#include "fuzz/engine/number.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

namespace sf::engine {
namespace {

using Limits = std::numeric_limits<int64_t>;

double simplest_positive(double lo, double hi) {
  for (int bits = 0;; ++bits) {
    const double candidate = std::ldexp(std::ceil(std::ldexp(lo, bits)), -bits);
    if (candidate <= hi) return candidate;
  }
}

}  // namespace

Number Range::simplest() const {
  if (!is_real) return std::clamp<int64_t>(0, lo, hi);
  if (real_lo > 0) return simplest_positive(real_lo, real_hi);
  if (real_hi < 0) return -simplest_positive(-real_hi, -real_lo);
  return 0.0;
}

bool Range::holds(Number value) const {
  if (is_real) {
    const double real = to_real(value);
    return std::isfinite(real) ? real_lo <= real && real <= real_hi : special;
  }
  const int64_t integer = to_integer(value);
  const bool whole = std::holds_alternative<int64_t>(value) ||
                     (to_real(value) == static_cast<double>(integer) && to_real(value) < 0x1p63);
  return whole && lo <= integer && integer <= hi;
}

Number Range::clamp(Number value) const {
  if (!is_real) return std::clamp(to_integer(value), lo, hi);
  const double real = to_real(value);
  if (holds(real)) return real;
  return std::isnan(real) ? simplest() : Number(std::clamp(real, real_lo, real_hi));
}

Simplicity simplicity(Number value) {
  if (const auto* integer = std::get_if<int64_t>(&value)) {
    const auto bits = static_cast<uint64_t>(*integer);
    if (*integer == Limits::min()) return {.place = std::numeric_limits<uint64_t>::max()};
    return {.place = *integer > 0 ? (2 * bits) - 1 : 2 * (0 - bits)};
  }
  constexpr uint64_t past_fractions = 2000;
  const double real = std::get<double>(value);
  if (std::isnan(real)) return {.tier = past_fractions + 1};
  const uint64_t place = std::rotl(std::bit_cast<uint64_t>(real), 1);
  if (std::abs(real) > 0x1p53) return {.tier = past_fractions, .place = place};
  return {.tier = static_cast<uint64_t>(fraction_bits(real)), .place = place};
}

bool identical(Number a, Number b) {
  if (a.index() != b.index()) return false;
  if (std::holds_alternative<int64_t>(a)) return a == b;
  const double left = std::get<double>(a);
  const double right = std::get<double>(b);
  return std::bit_cast<uint64_t>(left) == std::bit_cast<uint64_t>(right) ||
         (std::isnan(left) && std::isnan(right));
}

double to_real(Number value) {
  return std::visit([](auto number) { return static_cast<double>(number); }, value);
}

int64_t to_integer(Number value) {
  if (const auto* integer = std::get_if<int64_t>(&value)) return *integer;
  const double real = std::get<double>(value);
  if (std::isnan(real)) return 0;
  if (real >= 0x1p63) return Limits::max();
  return real <= -0x1p63 ? Limits::min() : static_cast<int64_t>(real);
}

int64_t saturating_add(int64_t a, int64_t b) {
  int64_t sum = 0;
  if (!__builtin_add_overflow(a, b, &sum)) return sum;
  return b > 0 ? Limits::max() : Limits::min();
}

int64_t saturating_multiply(int64_t a, int64_t b) {
  int64_t product = 0;
  if (!__builtin_mul_overflow(a, b, &product)) return product;
  return (a < 0) == (b < 0) ? Limits::max() : Limits::min();
}

int fraction_bits(double value) {
  if (value == 0) return 0;
  int exponent = 0;
  const auto digits = static_cast<uint64_t>(std::ldexp(std::frexp(std::abs(value), &exponent), 53));
  return std::max(0, 53 - std::countr_zero(digits) - exponent);
}

std::string to_string(Number value) {
  return std::visit([](auto number) { return fmt::format("{}", number); }, value);
}

std::string to_string(const Range& range) {
  return to_string(range.lowest()) + ".." + to_string(range.highest());
}

}  // namespace sf::engine
