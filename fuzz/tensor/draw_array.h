#pragma once

#include <shapefuzz/source.h>

#include "fuzz/engine/number.h"

namespace sf::tensor {

/// `values`, cut to what the dtype holds. It may be empty.
engine::Range range_of(DType dtype, const Values& values);

}  // namespace sf::tensor
