// Arrays without LibTorch: their memory, dtypes, layouts, comparison and printing.
//
// Start at the public shapefuzz/array.h, which array.cpp implements; draw_array.cpp draws arrays
// and layouts, and expect.cpp compares them. This header has what only the harness itself needs.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include <shapefuzz/detail/call.h>
#include <shapefuzz/source.h>

#include "fuzz/engine/number.h"

namespace sf::tensor {

/// `values`, cut to what the dtype holds. It may be empty.
engine::Range range_of(DType dtype, const Values& values);

/// An array, with the ranges that a check needs to make others like it.
detail::Operand draw_operand(Source& source, std::string_view name, DType dtype, const Shape& shape,
                             const Values& values, const Layout& layout);

/// Its values are stored, and not computed with: checks take them as exact, as they do integers.
inline bool is_float8(DType dtype) { return dtype == f8e4m3 || dtype == f8e5m2; }

/// The operand's array, moved to the nearest values that keep its invariant.
Array conformed(const detail::Operand& operand);
/// The same for values that were drawn with no regard to it.
Array conformed_afresh(const detail::Operand& operand);

/// Takes "f32", "float32" and "torch.float32", in either case. "float" and "int" are not dtypes:
/// their widths differ between libraries.
std::optional<DType> dtype_named(std::string_view spelling);

/// "bool", "u8", ... "f64".
std::vector<std::string> dtype_names();

/// What an error of torch's means for the case that raised it.
struct ErrorKind {
  /// False for an internal assert or an undefined-tensor error, and for the two below.
  bool is_refusal = true;
  bool is_out_of_memory = false;
  /// The device is of no more use in this process.
  bool spoils_device = false;
};

/// From its message, and from whether its type is one for running out of memory.
ErrorKind kind_of_error(std::string_view message, bool has_out_of_memory_type);

}  // namespace sf::tensor
