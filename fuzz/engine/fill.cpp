#include "fuzz/engine/fill.h"

#include <algorithm>
#include <optional>

namespace sf::engine {
namespace {

/// The fill seen with `rank` axes. Axes are dropped where they are shortest, and added in front.
Fill with_rank(Fill fill, size_t rank) {
  if (fill.origin.empty()) fill.origin.assign(fill.shape.size(), 0);
  while (fill.shape.size() > rank) {
    const auto axis = std::ranges::min_element(fill.shape) - fill.shape.begin();
    Shape fewer = fill.shape;
    fewer.erase(fewer.begin() + axis);
    std::vector<Fill::Element> kept;
    for (const Fill::Element& element : fill.set) {
      Shape at = coordinates_of(element.position, fill.shape);
      if (at[axis] != 0) continue;
      at.erase(at.begin() + axis);
      kept.push_back({position_of(at, fewer), element.value});
    }
    fill.set = std::move(kept);
    fill.shape = std::move(fewer);
    fill.origin.erase(fill.origin.begin() + axis);
  }
  fill.origin.insert(fill.origin.begin(), rank - fill.shape.size(), 0);
  fill.shape.insert(fill.shape.begin(), rank - fill.shape.size(), 1);
  return fill;
}

/// Where an element lands once the axes that got shorter have lost slices from `crop_at` on.
std::optional<int64_t> cropped_position(int64_t position, const Fill& fill, const Shape& shape) {
  Shape at = coordinates_of(position, fill.shape);
  for (size_t axis = 0; axis < at.size(); ++axis) {
    const int64_t lost = std::max<int64_t>(0, fill.shape[axis] - shape[axis]);
    const int64_t from = std::min(fill.crop_at, shape[axis]);
    if (at[axis] < from) continue;
    if (at[axis] < from + lost) return std::nullopt;
    at[axis] -= lost;
  }
  return position_of(at, shape);
}

Fill with_shape(const Fill& from, const Shape& shape) {
  Fill fill = with_rank(from, shape.size());
  // With as many elements as before, the row-major order is the best guess at what matters.
  if (element_count(from.shape) == element_count(shape)) {
    fill.set = from.set;
    fill.shape = shape;
    return fill;
  }
  std::vector<Fill::Element> kept;
  for (const Fill::Element& element : fill.set) {
    if (const auto position = cropped_position(element.position, fill, shape)) {
      kept.push_back({*position, element.value});
    }
  }
  for (size_t axis = 0; axis < shape.size() && fill.crop_at == 0; ++axis) {
    fill.origin[axis] =
        saturating_add(fill.origin[axis], std::max<int64_t>(0, fill.shape[axis] - shape[axis]));
  }
  fill.set = std::move(kept);
  fill.shape = shape;
  return fill;
}

bool is_from_the_end(const Fill::Element& element) { return element.position < 0; }

/// A small array goes without them, since they would be much of it.
Fill with_ends_placed(const Fill& from, const Shape& shape) {
  Fill fill = from;
  std::erase_if(fill.set, is_from_the_end);
  if (fill.shape != shape) fill = with_shape(fill, shape);
  const int64_t count = element_count(shape);
  for (const Fill::Element& element : from.set) {
    if (is_from_the_end(element) && count > -8 * element.position)
      fill.set.push_back({count + element.position, element.value});
  }
  return fill;
}

/// Leaves the last of each position, within the range, unless it changes nothing.
void settle_overrides(Fill& fill) {
  std::vector<Fill::Element>& set = fill.set;
  if (!std::ranges::is_sorted(set, {}, &Fill::Element::position))
    std::ranges::stable_sort(set, {}, &Fill::Element::position);
  const Number simplest = fill.range.simplest();
  size_t kept = 0;
  for (size_t next = 0; next < set.size(); ++next) {
    if (next + 1 < set.size() && set[next + 1].position == set[next].position) continue;
    const Number value = fill.range.clamp(set[next].value);
    if (fill.pattern != Pattern::zeros || !identical(value, simplest))
      set[kept++] = {set[next].position, value};
  }
  set.resize(kept);
}

}  // namespace

Fill spelled_out(const Fill& fill) {
  Fill result{.shape = fill.shape, .range = fill.range};
  const auto spell = [&](const auto& values) {
    for (size_t position = 0; position < values.size(); ++position) {
      result.set.push_back({static_cast<int64_t>(position), values[position]});
    }
  };
  fill.range.is_real ? spell(real_values(fill)) : spell(integer_values(fill));
  return refit(result, fill.shape, fill.range);
}

Fill refit(const Fill& fill, const Shape& shape, const Range& range) {
  const int64_t count = element_count(shape);
  if (count == 0) return {.shape = shape, .range = range};
  if (std::ranges::any_of(fill.set, is_from_the_end))
    return refit(with_ends_placed(fill, shape), shape, range);
  Fill result = fill.shape == shape ? fill : with_shape(fill, shape);
  result.range = range;
  result.crop_at = crop_end;
  if (!uses_seed(result.pattern)) result.seed = 0;
  if (!varies(result.pattern) ||
      std::ranges::all_of(result.origin, [](int64_t start) { return start == 0; })) {
    result.origin.clear();
  }
  if (!result.set.empty()) settle_overrides(result);
  return result;
}

Shape coordinates_of(int64_t position, const Shape& shape) {
  Shape coordinates(shape.size());
  for (size_t axis = shape.size(); axis-- > 0;) {
    coordinates[axis] = position % shape[axis];
    position /= shape[axis];
  }
  return coordinates;
}

int64_t position_of(const Shape& coordinates, const Shape& shape) {
  int64_t position = 0;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    position = (position * shape[axis]) + coordinates[axis];
  }
  return position;
}

int64_t element_count(const Shape& shape) {
  int64_t count = 1;
  for (const int64_t size : shape) count = saturating_multiply(count, size);
  return count;
}

}  // namespace sf::engine
