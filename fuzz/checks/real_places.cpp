#include "fuzz/checks/real_places.h"

#include <algorithm>
#include <cstring>

namespace sf::checks {

Array real_part(Array array, const RealPlaces& places, int64_t batch, bool is_left_padded) {
  if (const auto folded = places.folded_axis; folded && *folded < array.rank()) {
    Shape shape = array.shape();
    if (shape[*folded] % batch != 0) return array;
    shape[*folded] /= batch;
    shape.insert(shape.begin() + places.batch_axis.value_or(0), batch);
    array = array.reshape(shape);
  }
  for (const auto& [axis, extent] : places.extents) {
    const int64_t near =
        places.batch_axis ? std::ranges::max(extent.near) : std::ranges::min(extent.near);
    if (axis >= array.rank() || array.size(axis) < near + extent.far) return array;
    const int64_t front = is_left_padded ? extent.far : near;
    Indices kept = Window{0, near + extent.far}.indices();
    for (int64_t& place : std::span(kept).subspan(front))
      place += array.size(axis) - std::ssize(kept);
    array = index_select(array, axis, kept);
  }
  const std::optional<int64_t> batch_axis = places.batch_axis;
  if (!batch_axis || *batch_axis >= array.rank()) return array;
  return replaced(array, Array(array.dtype(), array.shape()), [&](const Shape& index) {
    const int64_t sample = (index[*batch_axis] / places.run) % batch;
    return std::ranges::any_of(places.extents, [&](const auto& entry) {
      const auto& [axis, extent] = entry;
      const int64_t depth = is_left_padded ? array.size(axis) - 1 - index[axis] : index[axis];
      return depth >= extent.near[sample] && depth < array.size(axis) - extent.far;
    });
  });
}

Array replaced(const Array& array, const Array& other,
               const std::function<bool(const Shape&)>& is_replaced) {
  const Array mixture = array.copy();
  const Array others = other.copy();
  const int64_t bytes = size_of(array.dtype());
  Shape index(array.rank());
  for (int64_t position = 0, count = array.numel(); position < count; ++position) {
    if (is_replaced(index))
      std::memcpy(mixture.data() + (position * bytes), others.data() + (position * bytes), bytes);
    for (int64_t axis = array.rank() - 1; axis >= 0; --axis) {
      if (++index[axis] < array.shape()[axis]) break;
      index[axis] = 0;
    }
  }
  Array result = array.clone();
  result.assign(mixture);
  return result;
}

}  // namespace sf::checks
