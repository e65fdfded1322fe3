#include <array>

#include <shapefuzz/kernel/view.h>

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

}  // namespace sf::kernel
