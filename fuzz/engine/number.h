// Ranges of numbers, and which of two numbers is the simpler.
#pragma once

#include <compare>
#include <cstdint>
#include <string>

#include <shapefuzz/source.h>

namespace sf::engine {

/// The bound of a size for which the user stated none.
inline constexpr int64_t default_max_size = 4096;

struct Range {
  bool is_real = false;
  /// Allows NaN, the infinities and -0.
  bool special = false;
  int64_t lo = 0;
  int64_t hi = 0;
  double real_lo = 0;
  double real_hi = 0;

  static Range integers(int64_t lo, int64_t hi) { return {.lo = lo, .hi = hi}; }
  static Range reals(double lo, double hi, bool special = false) {
    return {.is_real = true, .special = special, .real_lo = lo, .real_hi = hi};
  }

  Number lowest() const { return is_real ? Number(real_lo) : Number(lo); }
  Number highest() const { return is_real ? Number(real_hi) : Number(hi); }
  Number simplest() const;
  bool holds(Number value) const;
  /// The nearest value that the range holds, of the range's own type.
  Number clamp(Number value) const;
};

/// Integers count 0, 1, -1, 2, ...; then come halves, quarters, ...; then huge values, the
/// infinities and NaN.
struct Simplicity {
  uint64_t tier = 0;
  uint64_t place = 0;
  auto operator<=>(const Simplicity&) const = default;
};
Simplicity simplicity(Number value);

/// Equal bit for bit, except that every NaN is the same.
bool identical(Number a, Number b);

double to_real(Number value);
/// Truncates and saturates; NaN gives 0.
int64_t to_integer(Number value);
int64_t saturating_add(int64_t a, int64_t b);
int64_t saturating_multiply(int64_t a, int64_t b);
/// The binary digits that a finite value has after the point.
int fraction_bits(double value);

std::string to_string(Number value);
std::string to_string(const Range& range);

}  // namespace sf::engine
