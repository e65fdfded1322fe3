// For code that writes an array's memory without the list of values that fill.h gives.
#pragma once

#include "fuzz/engine/fill.h"

namespace sf::engine {

/// The value of each element that is not overridden, for a pattern that does not vary.
Number constant_value(const Fill& fill);

}  // namespace sf::engine
