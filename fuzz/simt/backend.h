// simt as the runner's backend.
#pragma once

#include "fuzz/property/backend.h"

namespace sf::simt {

/// Adds the device "simt" to `host`, which is null for properties that use no tensor library.
runner::Backend& backend(runner::Backend* host);

}  // namespace sf::simt
