// The values that an argument may hold in one case.
#pragma once

#include <shapefuzz/source.h>

#include "fuzz/signature/signature.h"

namespace sf::signature {

/// Nothing if the dtype holds no value of the parameter's range.
std::optional<Values> values_of(const Parameter& parameter, DType dtype, const engine::Dims& dims);

}  // namespace sf::signature
