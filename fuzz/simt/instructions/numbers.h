// Floating-point formats and rounding. Numbers of 16 bits are computed as floats.
#pragma once

#include <algorithm>
#include <cmath>

#include "fuzz/simt/instructions/tables.h"

namespace sf::simt {

enum class Rounding : uint8_t { nearest, to_zero, down, up, nearest_away };

inline float from_half(uint32_t bits) {
  const uint32_t magnitude = bits & 0x7FFF;
  const uint32_t normal = (magnitude << 13) + (magnitude >= 0x7C00 ? 224U << 23 : 112U << 23);
  const auto small =
      std::bit_cast<uint32_t>(static_cast<float>(static_cast<int>(magnitude)) * 0x1p-24F);
  return std::bit_cast<float>((magnitude < 0x400 ? small : normal) | (bits & 0x8000) << 16);
}

inline float from_bfloat(uint32_t bits) { return std::bit_cast<float>(bits << 16); }

/// Drops the `count` lowest bits of a number's magnitude.
inline uint32_t rounded(uint32_t magnitude, uint32_t count, bool is_negative, Rounding rounding) {
  const uint32_t half = 1U << (count - 1);
  uint32_t push = rounding == (is_negative ? Rounding::down : Rounding::up) ? (2 * half) - 1 : 0;
  if (rounding == Rounding::nearest) push = half - 1 + (magnitude >> count & 1);
  if (rounding == Rounding::nearest_away) push = half;
  return (magnitude + push) >> count;
}

inline uint32_t to_half(float value, Rounding rounding = Rounding::nearest) {
  const auto bits = std::bit_cast<uint32_t>(value);
  const uint32_t magnitude = bits & 0x7FFFFFFF;
  const uint32_t exponent = magnitude >> 23;
  // The largest float below 2^16 rounds as every larger one does.
  const uint32_t normal = std::min(magnitude, 0x477FFFFFU) - (112U << 23);
  const uint32_t small = (magnitude & 0x7FFFFF) | (exponent != 0 ? 0x800000 : 0);
  const uint32_t result =
      rounded(exponent > 112 ? normal : small, exponent > 112 ? 13 : std::min(126 - exponent, 30U),
              bits >> 31, rounding);
  if (magnitude > 0x7F800000) return 0x7FFF;
  return (magnitude == 0x7F800000 ? 0x7C00 : result) | (bits >> 16 & 0x8000);
}

inline uint32_t to_bfloat(float value, Rounding rounding = Rounding::nearest) {
  const auto bits = std::bit_cast<uint32_t>(value);
  if (std::isnan(value)) return 0x7FFF;
  return rounded(bits & 0x7FFFFFFF, 16, bits >> 31, rounding) | (bits >> 16 & 0x8000);
}

/// With its last bit set if it is inexact, so that a second rounding gives what one would have.
inline float to_odd_float(double value, double error = 0) {
  const auto nearest = static_cast<float>(value);
  const double excess = value == nearest ? error : value - nearest;
  const auto bits = std::bit_cast<uint32_t>(nearest);
  if (excess == 0 || std::isnan(excess) || bits % 2 == 1) return nearest;
  return std::bit_cast<float>((excess < 0) == std::signbit(nearest) ? bits + 1 : bits - 1);
}

/// With `.ftz`.
template <class Real>
Real flushed(Real value) {
  return std::abs(value) < std::numeric_limits<Real>::min() ? std::copysign(Real{0}, value) : value;
}

Rounding take_rounding(Decoder& decoder);
/// Between two calls, the second with `nearest`, the host rounds that way.
void emit_rounding(Decoder& decoder, Rounding rounding);

/// What `type` is computed in.
inline Type computed_as(Type type) { return type.bytes == 8 ? f64 : f32; }
/// A value of `type`, or one half of a pair, as `computed_as` says.
Slot widened(Decoder& decoder, Slot slot, Type type, int half, bool flushes);

struct Narrowing {
  Rounding rounding = Rounding::nearest;
  bool flushes = false;
  /// To between 0 and 1.
  bool saturates = false;
  bool is_relu = false;
  bool stays_finite = false;
};

/// The reverse, into a temporary. A pair is made by `paired`.
Slot narrowed(Decoder& decoder, Slot slot, Type type, const Narrowing& how);
Slot paired(Decoder& decoder, Slot low, Slot high);
/// Sends `slot`, which the last operation may have computed, to the instruction's first operand.
void deliver(Decoder& decoder, Slot slot, Type type);

}  // namespace sf::simt
