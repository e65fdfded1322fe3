// An address in the user's words.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>

#include "fuzz/simt/machine/memory.h"

namespace sf::simt {
namespace {

int64_t divide_down(int64_t number, int64_t by) {
  return (number / by) - static_cast<int64_t>(number % by < 0);
}

const View* view_of(const Buffer& buffer, uintptr_t address, std::span<const View> arguments) {
  if (buffer.view) return &*buffer.view;
  const View* nearest = nullptr;
  for (const View& view : arguments) {
    if (buffer_near(view.address) != &buffer) continue;
    if (nearest == nullptr || address - view.address < address - nearest->address) nearest = &view;
  }
  return nearest;
}

/// Only the innermost index leaves its range, so that one past the end of [4,128] is [3, 128].
std::string name_of_element(const View& view, uintptr_t address) {
  int64_t rest = divide_down(static_cast<int64_t>(address - view.address), view.element_bytes);
  if (view.shape.empty()) return rest == 0 ? view.name : fmt::format("{}[{}]", view.name, rest);
  std::vector<size_t> axes(view.shape.size());
  std::iota(axes.begin(), axes.end(), 0);
  std::erase_if(axes, [&](size_t axis) { return view.strides[axis] == 0; });
  std::ranges::stable_sort(axes, std::greater(), [&](size_t axis) { return view.strides[axis]; });
  if (axes.empty()) axes.push_back(view.shape.size() - 1);
  std::vector<int64_t> index(view.shape.size());
  for (const size_t axis : axes) {
    index[axis] = divide_down(rest, std::max<int64_t>(view.strides[axis], 1));
    if (axis != axes.back()) {
      index[axis] = std::clamp<int64_t>(index[axis], 0, std::max<int64_t>(view.shape[axis] - 1, 0));
    }
    rest -= index[axis] * view.strides[axis];
  }
  return fmt::format("{}[{}]", view.name, fmt::join(index, ", "));
}

}  // namespace

std::string name_of_place(const Buffer& buffer, uintptr_t address,
                          std::span<const View> arguments) {
  if (const View* view = view_of(buffer, address, arguments))
    return name_of_element(*view, address);
  return fmt::format("byte {} of a buffer of {}", static_cast<int64_t>(address - buffer.start),
                     buffer.size);
}

Fault bad_access(std::string_view verb, uintptr_t address, size_t size,
                 std::span<const View> arguments) {
  const std::string access = fmt::format("a {} of {} byte{}", verb, size, size == 1 ? "" : "s");
  const Buffer* buffer = buffer_near(address);
  if (buffer == nullptr) {
    // An empty tensor has a null pointer.
    constexpr uintptr_t near_null = 1 << 22;
    if (address + near_null < 2 * near_null) {
      return {cause::out_of_bounds, access + " through a null pointer, as an empty tensor has"};
    }
    const std::span<std::byte> device = device_addresses();
    constexpr uintptr_t wild = uintptr_t{1} << 40;
    if (address - address_of(device.data()) + wild < device.size() + wild || address >> 47 != 0) {
      return {cause::out_of_bounds, access + " far outside every buffer"};
    }
    return {cause::host_pointer, access + " at an address that is not the device's"};
  }
  if (buffer->holds(address, size)) {
    return {cause::use_after_free, access + " in a buffer that has been freed"};
  }
  const View* view = view_of(*buffer, address, arguments);
  const int64_t unit = view == nullptr ? 1 : view->element_bytes;
  // Of a vector that starts inside, the first element that is not.
  const uintptr_t end = buffer->start + buffer->size;
  const bool is_before = address < buffer->start;
  const uintptr_t first = is_before ? address : std::max(address, end);
  const auto distance = static_cast<int64_t>(is_before ? buffer->start - first - 1 : first - end);
  const std::string count = distance < unit ? "one" : std::to_string((distance / unit) + 1);
  std::string problem =
      fmt::format("{} reaches {}, {} {}", access, name_of_place(*buffer, first, arguments), count,
                  is_before ? "before the start" : "past the end");
  if (view != nullptr && !view->shape.empty()) {
    problem += fmt::format(" of [{}]", fmt::join(view->shape, ","));
  }
  return {cause::out_of_bounds, problem};
}

}  // namespace sf::simt
