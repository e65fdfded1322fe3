// Pads two samples on two threads, with neither LibTorch nor the harness.
#include <array>
#include <cstdint>
#include <optional>

#include <shapefuzz/kernel/pad.h>

int main() {
  using sf::kernel::Type;
  using sf::kernel::View;
  const std::array<int64_t, 1> one{1};
  const std::array<int64_t, 1> two{2};
  const std::array<int64_t, 2> sizes{2, 2};
  const std::array<int64_t, 2> strides{2, 1};
  std::array<float, 3> values{5, 6, 7};
  const std::array<std::optional<View>, 2> samples{View{values.data(), Type::f32, one, one},
                                                   View{&values[1], Type::f32, two, one}};
  std::array<float, 4> data{};
  std::array<int64_t, 2> lengths{};
  std::array<bool, 4> mask{};
  const float pad = -1;
  sf::kernel::pad(samples, &pad, {},
                  {.data = {data.data(), Type::f32, sizes, strides},
                   .lengths = {lengths.data(), Type::i64, two, one},
                   .mask = {mask.data(), Type::boolean, sizes, strides}},
                  {.threads = 2, .grain = 1});
  return data == std::array<float, 4>{5, -1, 6, 7} && lengths[1] == 2 ? 0 : 1;
}
