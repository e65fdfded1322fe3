// The dims of a pair of masks, for `when` and `--stats`.
#pragma once

#include <shapefuzz/source.h>

#include "properties/segmentation/masks.h"

namespace sf::segment {

/// Every case gets the same names.
void note_features(Source& src, const Masks& masks);
/// Those that follow from the two shapes alone, and so hold for invalid masks too.
void note_shapes(Source& src, const Masks& masks);

/// Whether the elementwise product of the two masks exists, and repeats the elements of one.
bool broadcasts(const Masks& masks);

}  // namespace sf::segment
