// The generator that a signature stands for.
#pragma once

#include <shapefuzz/property.h>

#include "fuzz/signature/signature.h"

namespace sf::signature {

struct Input {
  detail::Arguments arguments;
  /// Each variable; for a ragged one `L`, `min_L` and `max_L`.
  engine::Dims dims;
  /// What `...` stands for.
  Shape leading;
  /// One for each dtype name.
  std::vector<DType> dtypes;
};

/// A tensor of over `most_filled` elements is only a shape: one zero, expanded. It does not count
/// towards the limit on a case's elements.
Input draw(const Signature& signature, Source& source, int64_t most_filled = INT64_MAX);

/// Nothing if a size divides by zero or overflows.
std::optional<Shape> shape_of(const TensorType& type, const engine::Dims& dims,
                              const Shape& leading);

/// The dtype that a type with a dtype name has in this input.
std::optional<DType> named_dtype(const TensorType& type, const Signature& signature,
                                 const Input& input);

void describe(const Signature& signature, const Input& input, Description& description);

}  // namespace sf::signature
