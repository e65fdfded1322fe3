// What the kernels take in place of a tensor.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace sf::kernel {

enum class Type : uint8_t { boolean, u8, i8, i16, i32, i64, f16, bf16, f32, f64 };

constexpr int64_t size_of(Type type) {
  using enum Type;
  if (type == i64 || type == f64) return 8;
  if (type == i32 || type == f32) return 4;
  return type == i16 || type == f16 || type == bf16 ? 2 : 1;
}
constexpr bool is_floating(Type type) { return type >= Type::f16; }
std::string_view name_of(Type type);

using Sizes = std::span<const int64_t>;

int64_t product(Sizes sizes);

/// Strided memory on the queue's device. It owns nothing, not even its sizes and strides, which
/// must last until the call returns.
struct View {
  /// Aligned to its element. May be null when there is none.
  void* data = nullptr;
  Type type = Type::f32;
  Sizes sizes;
  /// In elements, and not negative.
  Sizes strides;

  int rank() const { return static_cast<int>(sizes.size()); }
  int64_t numel() const { return product(sizes); }
  /// Axes of size 1 do not count.
  bool is_contiguous() const;
};

}  // namespace sf::kernel
