// The dims of a batch, for `when` and `--stats`. docs/collate.md lists them.
#pragma once

#include <shapefuzz/source.h>

#include "properties/collate/batch.h"

namespace sf::collation {

void note_features(Source& src, const Batch& batch);

}  // namespace sf::collation
