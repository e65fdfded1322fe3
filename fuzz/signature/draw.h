// The generator that a signature stands for.
#pragma once

#include <shapefuzz/property.h>

#include "fuzz/signature/signature.h"

namespace sf::signature {

struct Input {
  detail::Arguments arguments;
  /// Each variable; for a ragged one `L`, `min_L` and `max_L`; for lengths `n`, `sum_n` too.
  engine::Dims dims;
  /// What `...` stands for.
  Shape leading;
  /// One for each dtype name.
  std::vector<ElementType> dtypes;
};

/// A tensor of over `most_filled` elements is only a shape: one zero, expanded. It does not count
/// towards the limit on a case's elements.
Input draw(const Signature& signature, Source& source, int64_t most_filled = INT64_MAX);

/// `dtypes` has one for each parameter.
void note_features(const Signature& signature, const Input& input,
                   const std::vector<ElementType>& dtypes, Source& source);

/// With `inside`, the arguments are the keys of a dict of that name.
void describe(const Signature& signature, const Input& input, Description& description,
              int64_t most_filled = INT64_MAX, std::string_view inside = {});

// shapes.cpp

/// Whether an axis with `|1` has the size 1 for that reason.
bool is_broadcast(const Axis& axis, const engine::Dims& dims);

/// Nothing if a size divides by zero or overflows.
std::optional<Shape> shape_of(const TensorType& type, const engine::Dims& dims,
                              const Shape& leading);

/// The dtype that a type with a dtype name has in this input.
std::optional<ElementType> named_dtype(const TensorType& type, const Signature& signature,
                                       const Input& input);

/// Of the axis in a tensor, where `...` stands for `leading`.
int64_t position_of(const TensorType& type, size_t axis, const Shape& leading);

/// Whether the axis has the size of the dim `name` in this input, and is not broadcast.
bool has_size_of(const Axis& axis, std::string_view name, const Input& input);

// sequences.cpp

/// Adds or replaces `sum_n`, `min_n` and `max_n`.
void set_dims_of_lengths(const Parameter& parameter, const Array& lengths, engine::Dims& dims);

/// Computes masks, offsets and greatest lengths anew from the lengths among the input's arguments,
/// for the sizes in its dims. Those that are tensors keep their dtypes and layouts.
void derive_from_lengths(const Signature& signature, Input& input);

}  // namespace sf::signature
