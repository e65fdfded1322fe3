// The optimizer contract: docs/optimizer.md.
#pragma once

#include <shapefuzz/property.h>

#include "properties/optimizer/target.h"

namespace sf {

Contract optimizer(const optimization::Target& target);

}  // namespace sf
