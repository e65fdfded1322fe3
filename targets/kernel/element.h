// From a Type to the C++ type of its elements.
#pragma once

#include <cstdint>
#include <type_traits>

#include <shapefuzz/kernel/view.h>

namespace sf::kernel {

/// The type that arithmetic on a floating element is done in.
template <class Element>
using Wide = std::conditional_t<std::is_same_v<Element, double>, double, float>;

/// Returns `call(Element{})`. Each device names its own 16-bit types.
template <class Half, class BFloat, class Call>
decltype(auto) with_floating(Type type, const Call& call) {
  if (type == Type::f16) return call(Half{});
  if (type == Type::bf16) return call(BFloat{});
  if (type == Type::f32) return call(float{});
  return call(double{});
}

/// Returns `call(Element{})`. A bool is read as a byte.
template <class Call>
decltype(auto) with_integer(Type type, const Call& call) {
  if (type == Type::i8) return call(int8_t{});
  if (type == Type::i16) return call(int16_t{});
  if (type == Type::i32) return call(int32_t{});
  if (type == Type::i64) return call(int64_t{});
  return call(uint8_t{});
}

/// Returns `call(Bits{})`, for work that only moves elements.
template <class Call>
decltype(auto) with_bits(Type type, const Call& call) {
  if (size_of(type) == 8) return call(uint64_t{});
  if (size_of(type) == 4) return call(uint32_t{});
  if (size_of(type) == 2) return call(uint16_t{});
  return call(uint8_t{});
}

}  // namespace sf::kernel
