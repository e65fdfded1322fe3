// The optimizer contract: docs/optimizer.md.
#pragma once

#include <shapefuzz/property.h>

#include "properties/optimizer/target.h"

namespace sf {

Contract optimizer(const optimization::Target& target);
/// With another optimizer, `rival`, in the reference's place.
Contract optimizer(const optimization::Target& target, const optimization::Target& rival);

}  // namespace sf
