// The C++ type behind each dtype, conversions to and from it, and a walk over strided elements.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>

#include <shapefuzz/array.h>

#include "fuzz/engine/number.h"

namespace sf::tensor {

/// A float of 8 or 16 bits. It rounds straight from double: going through float would round twice.
/// Without infinities, the top exponent holds numbers too, and only its last code is NaN.
template <class Bits, int FractionBits, bool HasInfinity = true>
struct SmallFloat {
  static constexpr int sign_bit = 1 << ((8 * sizeof(Bits)) - 1);
  static constexpr int bias = (sign_bit >> (FractionBits + 1)) - 1;
  static constexpr int min_exponent = 1 - bias;
  /// The least code that is no number.
  static constexpr int beyond = sign_bit - (HasInfinity ? 1 << FractionBits : 1);

  static SmallFloat from(double value) {
    const int sign = std::signbit(value) ? sign_bit : 0;
    const auto with_sign = [&](int magnitude) {
      return SmallFloat{static_cast<Bits>(sign | magnitude)};
    };
    if (std::isnan(value)) return with_sign(beyond | (1 << (FractionBits - 1)));
    const int exponent = std::max(
        static_cast<int>((std::bit_cast<uint64_t>(value) >> 52) & 0x7ff) - 1023, min_exponent);
    if (exponent > bias + 1) return with_sign(beyond);
    // A carry out of the digits raises the exponent.
    const auto digits =
        static_cast<int>(std::rint(std::abs(value) * power_of_two(FractionBits - exponent)));
    return with_sign(std::min(((exponent - min_exponent) << FractionBits) + digits, beyond));
  }

  explicit operator double() const {
    const int magnitude = bits & ~sign_bit;
    const int biased = std::max(magnitude >> FractionBits, 1);
    double value =
        (magnitude - ((biased - 1) << FractionBits)) * power_of_two(biased - bias - FractionBits);
    if (magnitude >= beyond) value = HasInfinity && magnitude == beyond ? HUGE_VAL : std::nan("");
    return (bits & sign_bit) != 0 ? -value : value;
  }

  static double power_of_two(int exponent) {
    return std::bit_cast<double>(static_cast<uint64_t>(exponent + 1023) << 52);
  }

  Bits bits;
};

/// Any byte is a valid one, which is not so for bool.
struct Bool {
  explicit operator double() const { return byte != 0 ? 1 : 0; }
  uint8_t byte;
};

/// Calls `action` with a value of the dtype's element type.
template <class Action>
auto with_element_type(DType dtype, const Action& action) {
  switch (dtype) {
    case boolean:
      return action(Bool{});
    case u8:
      return action(uint8_t{});
    case i8:
      return action(int8_t{});
    case i16:
      return action(int16_t{});
    case i32:
      return action(int32_t{});
    case i64:
      return action(int64_t{});
    case f16:
      return action(SmallFloat<uint16_t, 10>{});
    case bf16:
      return action(SmallFloat<uint16_t, 7>{});
    case f8e4m3:
      return action(SmallFloat<uint8_t, 3, false>{});
    case f8e5m2:
      return action(SmallFloat<uint8_t, 2>{});
    case f32:
      return action(float{});
    case f64:
      break;
  }
  return action(double{});
}

/// From or to double or int64_t. Integers saturate.
template <class To, class From>
To convert(From value) {
  if constexpr (std::is_same_v<To, Bool>) {
    return Bool{static_cast<uint8_t>(value != 0)};
  } else if constexpr (std::is_integral_v<To> && std::is_integral_v<From>) {
    using Limits = std::numeric_limits<To>;
    return static_cast<To>(std::clamp<int64_t>(value, Limits::min(), Limits::max()));
  } else if constexpr (std::is_integral_v<To>) {
    return convert<To>(engine::to_integer(static_cast<double>(value)));
  } else if constexpr (std::is_floating_point_v<To>) {
    return static_cast<To>(static_cast<double>(value));
  } else {
    return To::from(static_cast<double>(value));
  }
}

/// Calls `action(position, offset)` in row-major order, with the offset in elements from the first.
template <class Action>
void walk(const Array& array, const Action& action) {
  const int64_t count = array.numel();
  if (array.is_contiguous()) {
    for (int64_t position = 0; position < count; ++position) action(position, position);
    return;
  }
  const Shape& shape = array.shape();
  const Shape& strides = array.strides();
  const int64_t columns = shape.back();
  const int64_t step = strides.back();
  Shape row(shape.size(), 0);
  int64_t start = 0;
  for (int64_t position = 0; position < count; position += columns) {
    for (int64_t column = 0; column < columns; ++column) {
      action(position + column, start + (column * step));
    }
    for (size_t axis = shape.size() - 1; axis-- > 0;) {
      start += strides[axis];
      if (++row[axis] < shape[axis]) break;
      start -= strides[axis] * shape[axis];
      row[axis] = 0;
    }
  }
}

}  // namespace sf::tensor
