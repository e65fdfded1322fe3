// What a tensor's type stands for in one input.
#include <algorithm>

#include "fuzz/signature/draw.h"

namespace sf::signature {

bool is_broadcast(const Axis& axis, const engine::Dims& dims) {
  return axis.may_broadcast && engine::find_dim(dims, axis.flag) == 1;
}

std::optional<Shape> shape_of(const TensorType& type, const engine::Dims& dims,
                              const Shape& leading) {
  Shape shape;
  shape.reserve(type.axes.size() + leading.size());
  for (const Axis& axis : type.axes) {
    if (!axis.size) {
      shape.insert(shape.end(), leading.begin(), leading.end());
    } else if (is_broadcast(axis, dims)) {
      shape.push_back(1);
    } else if (const auto size = axis.size->expression.evaluate(dims)) {
      shape.push_back(*size);
    } else {
      return std::nullopt;
    }
  }
  return shape;
}

std::optional<ElementType> named_dtype(const TensorType& type, const Signature& signature,
                                       const Input& input) {
  const auto found = std::ranges::find(signature.dtype_names, type.dtype_name, &DTypeName::name);
  if (found == signature.dtype_names.end()) return std::nullopt;
  return input.dtypes[found - signature.dtype_names.begin()];
}

int64_t position_of(const TensorType& type, size_t axis, const Shape& leading) {
  int64_t position = 0;
  for (size_t before = 0; before < axis; ++before)
    position += type.axes[before].size ? 1 : std::ssize(leading);
  return position;
}

bool has_size_of(const Axis& axis, std::string_view name, const Input& input) {
  return axis.is(name) && !is_broadcast(axis, input.dims);
}

}  // namespace sf::signature
