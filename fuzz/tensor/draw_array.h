#pragma once

#include <shapefuzz/detail/call.h>
#include <shapefuzz/source.h>

#include "fuzz/engine/number.h"

namespace sf::tensor {

/// `values`, cut to what the dtype holds. It may be empty.
engine::Range range_of(DType dtype, const Values& values);

/// An array, with the ranges that a check needs to make others like it.
detail::Operand draw_operand(Source& source, std::string_view name, DType dtype, const Shape& shape,
                             const Values& values, const Layout& layout);

}  // namespace sf::tensor
