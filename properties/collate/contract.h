// The collate contract: docs/collate.md.
#pragma once

#include <shapefuzz/property.h>

#include "properties/collate/batch.h"

namespace sf {

Contract collate(const collation::Target& target);

}  // namespace sf
