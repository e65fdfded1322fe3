// Visits the elements of a strided array in row-major order.
#pragma once

#include <cstdint>

#include <shapefuzz/array.h>

namespace sf::tensor {

/// Calls `action(position, offset)`, with the offset in elements from the view's first.
template <class Action>
void walk(const Array& array, const Action& action) {
  const int64_t count = array.numel();
  if (array.is_contiguous()) {
    for (int64_t position = 0; position < count; ++position) action(position, position);
    return;
  }
  const Shape& shape = array.shape();
  const Shape& strides = array.strides();
  const int64_t columns = shape.back();
  const int64_t step = strides.back();
  Shape row(shape.size(), 0);
  int64_t start = 0;
  for (int64_t position = 0; position < count; position += columns) {
    for (int64_t column = 0; column < columns; ++column) {
      action(position + column, start + (column * step));
    }
    for (size_t axis = shape.size() - 1; axis-- > 0;) {
      start += strides[axis];
      if (++row[axis] < shape[axis]) break;
      start -= strides[axis] * shape[axis];
      row[axis] = 0;
    }
  }
}

}  // namespace sf::tensor
