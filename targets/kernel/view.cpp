// What a view says of itself, and the checks of one that refuse.h declares.
#include <algorithm>
#include <array>

#include <shapefuzz/kernel/view.h>

#include "targets/kernel/refuse.h"

namespace sf::kernel {

std::string_view name_of(Type type) {
  constexpr std::array<std::string_view, 10> names = {"bool", "u8",  "i8",   "i16", "i32",
                                                      "i64",  "f16", "bf16", "f32", "f64"};
  return names.at(static_cast<size_t>(type));
}

int64_t product(Sizes sizes) {
  int64_t count = 1;
  for (const int64_t size : sizes) count *= size;
  return count;
}

bool View::is_contiguous() const {
  int64_t dense = 1;
  for (int axis = rank() - 1; axis >= 0; --axis) {
    if (sizes[axis] != 1 && strides[axis] != dense) return numel() == 0;
    dense *= sizes[axis];
  }
  return true;
}

std::string to_string(Sizes sizes) {
  std::string text = "[";
  for (const int64_t size : sizes) text += (text.size() > 1 ? "," : "") + std::to_string(size);
  return text + "]";
}

void require_valid(std::string_view call, std::string_view name, const View& view, int64_t index) {
  const auto label = [&] {
    return std::string(name) + (index < 0 ? "" : " " + std::to_string(index));
  };
  const auto is_negative = [](int64_t value) { return value < 0; };
  if (view.strides.size() != view.sizes.size() || std::ranges::any_of(view.sizes, is_negative) ||
      std::ranges::any_of(view.strides, is_negative)) {
    refuse(call, label(), " has shape ", view.sizes, " and strides ", view.strides,
           "; each axis needs a size and a stride of at least 0");
  }
  if (view.data == nullptr && view.numel() > 0) {
    refuse(call, label(), " has shape ", view.sizes, " but no data");
  }
  if ((reinterpret_cast<uintptr_t>(view.data) & (size_of(view.type) - 1)) != 0) {
    refuse(call, label(), " is not aligned to its ", view.type, " elements");
  }
}

void require_shape(std::string_view call, std::string_view name, const View& view, Type type,
                   Sizes sizes) {
  require_valid(call, name, view);
  if (!std::ranges::equal(view.sizes, sizes)) {
    refuse(call, name, " has shape ", view.sizes, " but must have ", sizes);
  }
  if (view.type != type) refuse(call, name, " is ", view.type, " but must be ", type);
}

void require_output(std::string_view call, std::string_view name, const View& view, Type type,
                    Sizes sizes) {
  require_shape(call, name, view, type, sizes);
  if (!view.is_contiguous()) {
    refuse(call, name, " has shape ", view.sizes, " and strides ", view.strides,
           " but must be contiguous");
  }
}

}  // namespace sf::kernel
