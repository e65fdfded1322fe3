// The device "simt" of a C++ program, which has the runtime linked in.
#pragma once

#include "fuzz/property/backend.h"

namespace sf::simt {

/// Adds it to `host`, which is null for properties that use no tensor library.
runner::Backend& backend(runner::Backend* host);

}  // namespace sf::simt
