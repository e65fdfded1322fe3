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

/// All that is known of the buffer: from its owner, and from the argument that points into it.
View view_of(const Buffer& buffer, uintptr_t address, std::span<const View> arguments) {
  View own = buffer.view.value_or(View{.address = buffer.start});
  if (!own.name.empty()) return own;
  const View* nearest = nullptr;
  for (const View& view : arguments) {
    if (buffer_near(view.address) != &buffer) continue;
    if (nearest == nullptr || address - view.address < address - nearest->address) nearest = &view;
  }
  if (nearest != nullptr && nearest->is_tensor()) return *nearest;
  own.name = nearest != nullptr ? nearest->name : "a buffer";
  if (own.is_tensor()) own.name = "(" + own.name + ")";
  return own;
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

Fault outside_every_buffer(const std::string& access, uintptr_t address) {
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

}  // namespace

std::string name_of_byte(int64_t offset, std::string_view owner, uint64_t size) {
  return fmt::format("byte {} of {} ({} bytes)", offset, owner, size);
}

std::string name_of_place(const Buffer& buffer, uintptr_t address,
                          std::span<const View> arguments) {
  const View view = view_of(buffer, address, arguments);
  if (view.is_tensor()) return name_of_element(view, address);
  return name_of_byte(static_cast<int64_t>(address - buffer.start), view.name, buffer.size);
}

Fault bad_access(std::string_view verb, uintptr_t address, size_t size,
                 std::span<const View> arguments) {
  const std::string access = fmt::format("a {} of {} byte{}", verb, size, size == 1 ? "" : "s");
  const Buffer* buffer = buffer_near(address);
  if (buffer == nullptr) return outside_every_buffer(access, address);
  if (buffer->holds(address, size))
    return {cause::use_after_free, access + " in a buffer that has been freed"};
  // Of a vector that starts inside, the first element that is not.
  const uintptr_t end = buffer->start + buffer->size;
  const bool is_before = address < buffer->start;
  const uintptr_t first = is_before ? address : std::max(address, end);
  // So far off, it is near this buffer only by chance.
  if (std::min(first - end, buffer->start - first) > std::max<size_t>(buffer->size, 1 << 24)) {
    return {cause::out_of_bounds, access + " far outside every buffer"};
  }
  const View view = view_of(*buffer, first, arguments);
  const std::string problem =
      fmt::format("{} reaches {}", access, name_of_place(*buffer, first, arguments));
  if (!view.is_tensor()) return {cause::out_of_bounds, problem};
  const auto distance = static_cast<int64_t>(is_before ? buffer->start - first - 1 : first - end);
  const int64_t elements = (distance / view.element_bytes) + 1;
  const bool is_expanded = std::ranges::count(view.strides, 0) > 0;
  return {cause::out_of_bounds,
          fmt::format(
              "{}, {} {} of [{}]{}", problem, elements == 1 ? "one" : std::to_string(elements),
              is_before ? "before the start" : "past the end", fmt::join(view.shape, ","),
              is_expanded ? fmt::format(" with strides [{}]", fmt::join(view.strides, ",")) : "")};
}

}  // namespace sf::simt
