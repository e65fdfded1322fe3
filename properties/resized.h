// For inputs that a target must refuse for their shape.
#pragma once

#include <algorithm>

#include <shapefuzz/array.h>

namespace sf {

/// Slices are repeated or dropped, so that the values stay valid and only the shape is at fault.
inline Array resized(const Array& array, int64_t axis, int64_t size) {
  Shape shape = array.shape();
  shape[axis] = size;
  Array result(array.dtype(), shape);
  for (int64_t start = 0; start < size && array.size(axis) > 0; start += array.size(axis)) {
    const int64_t length = std::min(array.size(axis), size - start);
    result.narrow(axis, start, length).assign(array.narrow(axis, 0, length));
  }
  return result;
}

}  // namespace sf
