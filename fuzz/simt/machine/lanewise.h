// Makes an operation from a function of one lane's values.
#pragma once

#include <bit>
#include <cmath>
#include <cstring>
#include <type_traits>
#include <utility>

#include "fuzz/simt/machine/decoder.h"
#include "fuzz/simt/machine/run.h"

namespace sf::simt {

template <class T>
using Stored = std::conditional_t<sizeof(T) == 8, uint64_t, uint32_t>;

template <class T>
T value_of(Stored<T> bits) {
  if constexpr (std::is_floating_point_v<T>) {
    return std::bit_cast<T>(bits);
  } else {
    return static_cast<T>(bits);
  }
}

template <class T>
Stored<T> bits_of(T value) {
  if constexpr (std::is_same_v<T, float>) {
    // A GPU makes only this NaN, and code that rounds by adding to the bits can tell.
    return std::isnan(value) ? 0x7FFFFFFF : std::bit_cast<uint32_t>(value);
  } else if constexpr (std::is_same_v<T, double>) {
    return std::bit_cast<uint64_t>(value);
  } else if constexpr (std::is_same_v<T, bool>) {
    return -static_cast<uint32_t>(value);
  } else {
    return static_cast<Stored<T>>(value);
  }
}

/// To the lanes of `warp.mask`.
template <class Bits>
void assign(Warp& warp, Slot slot, const Bits* values) {
  Bits* to = warp.at<Bits>(slot);
  const Mask mask = warp.mask | ~warp.alive;
  if (mask == all_lanes) return static_cast<void>(std::memcpy(to, values, sizeof(Bits) * lanes));
  for (int lane = 0; lane < lanes; ++lane) {
    const Bits chosen = -static_cast<Bits>(static_cast<Bits>(mask) >> static_cast<Bits>(lane) & 1);
    to[lane] = (values[lane] & chosen) | (to[lane] & ~chosen);
  }
}

template <class Function, bool is_slow, class Result, class... Arguments, size_t... index>
Handler handler_of(Result (Function::*)(Arguments...) const, std::index_sequence<index...>) {
  return [](Warp& warp, const Op& op) {
    const std::array<const std::byte*, sizeof...(index)> sources = {
        warp.at<const std::byte>(op.sources[index])...};
    const auto in_lane = [&](int lane) {
      return bits_of(Function{}(value_of<Arguments>(
          reinterpret_cast<const Stored<Arguments>*>(sources[index])[lane])...));
    };
    if constexpr (is_slow) {
      for (const int lane : Each(warp.mask))
        warp.at<Stored<Result>>(op.result)[lane] = in_lane(lane);
    } else {
      std::array<Stored<Result>, lanes> results;
      for (int lane = 0; lane < lanes; ++lane) results[lane] = in_lane(lane);
      assign(warp, op.result, results.data());
    }
  };
}

template <class Function, class Result, class... Arguments>
auto indices_for(Result (Function::*)(Arguments...) const) {
  return std::index_sequence_for<Arguments...>();
}

/// For a lambda with no captures. It runs in all lanes, in SIMD, so it must take any values.
template <class Function>
Handler each(Function /*function*/) {
  return handler_of<Function, false>(&Function::operator(), indices_for(&Function::operator()));
}

/// For one that has no SIMD form. It runs in the active lanes alone.
template <class Function>
Handler each_active(Function /*function*/) {
  return handler_of<Function, true>(&Function::operator(), indices_for(&Function::operator()));
}

/// A copy, which may change the width between 8 bytes and less.
inline Op resize(Slot to, uint8_t to_bytes, Slot from, uint8_t from_bytes, bool is_signed) {
  Op op{.result = to, .sources = {from}};
  if (from_bytes == 8) {
    op.run = to_bytes == 8 ? each([](uint64_t a) { return a; })
                           : each([](uint64_t a) { return static_cast<uint32_t>(a); });
  } else if (to_bytes != 8) {
    op.run = each([](uint32_t a) { return a; });
  } else {
    op.run = is_signed ? each([](int32_t a) { return int64_t{a}; })
                       : each([](uint32_t a) { return uint64_t{a}; });
  }
  if (to_bytes >= 4 && from_bytes >= 4)
    op.arithmetic = {Arithmetic::copy, from_bytes, to_bytes, is_signed};
  return op;
}

/// Calls `make(T{})`, for the C++ type of an integer of 16 bits or more.
template <class Make>
auto with_integer(Type type, const Make& make) {
  if (!type.is_integer() || type.is_pair || type.bytes == 1) Decoder::lacks();
  if (type.bytes == 8) return type.is_signed() ? make(int64_t{}) : make(uint64_t{});
  if (type.bytes == 4) return type.is_signed() ? make(int32_t{}) : make(uint32_t{});
  return type.is_signed() ? make(int16_t{}) : make(uint16_t{});
}

/// The same with uint64_t or uint32_t, where neither the sign nor the upper bits matter.
template <class Make>
auto with_bits(Type type, const Make& make) {
  return type.bytes == 8 ? make(uint64_t{}) : make(uint32_t{});
}

template <class Make>
auto with_real(Type type, const Make& make) {
  return type.bytes == 8 ? make(double{}) : make(float{});
}

}  // namespace sf::simt
