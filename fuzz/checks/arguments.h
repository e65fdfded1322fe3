// Other arguments like those of a case.
#pragma once

#include <span>

#include <shapefuzz/detail/call.h>

namespace sf::checks {

using detail::Argument;
using detail::Arguments;
using detail::Operand;

/// With each array replaced by `change(operand)`.
Arguments with_arrays(Arguments arguments, const std::function<Array(const Operand&)>& change);

/// In the operand's dtype and layout.
Array with_values(const Operand& operand, std::span<const double> values);
/// With each floating array that has fewer digits converted to `dtype`.
Arguments widened(const Arguments& arguments, DType dtype);
inline Arguments in_float64(const Arguments& arguments) { return widened(arguments, f64); }

/// Whether all have the strides of a new array, and no offset.
bool is_contiguous(const Arguments& arguments);
Arguments contiguous(const Arguments& arguments);

bool has_array(const Arguments& arguments, const std::function<bool(DType)>& test);
/// Whether there is a floating array or scalar.
bool has_reals(const Arguments& arguments);
int64_t count_elements(const Arguments& arguments);

/// The floating dtype with the fewest digits; f64 if there is none.
DType coarsest(DType one, DType other);
DType coarsest_dtype(const Arguments& arguments);

bool is_finite(const Array& array);
bool is_finite(const Arguments& arguments);

}  // namespace sf::checks
