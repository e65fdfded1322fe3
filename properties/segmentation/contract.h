// The segmentation contract: docs/segmentation.md.
#pragma once

#include <shapefuzz/property.h>

#include "properties/segmentation/masks.h"

namespace sf {

/// Throws std::invalid_argument if what the target declares leaves nothing to draw or to check.
Contract segmentation(const segment::Target& target);

}  // namespace sf
