// Pairs of a prediction and a target.
#pragma once

#include <string>

#include <shapefuzz/property.h>

#include "properties/segmentation/masks.h"

namespace sf::segment {

/// Those of `encodings` that make sense for `task`, and that some dtype of `supports` can hold.
std::vector<Encoding> usable(std::vector<Encoding> encodings, Task task, const Supports& supports);

/// What a property needs of its masks.
struct Needs {
  /// The prediction is right at every pixel.
  bool perfect = false;
  int64_t least_batch = 0;
};

Masks draw_masks(Source& src, const Supports& supports, Needs needs = {});

void describe(const Masks& masks, Description& description);

}  // namespace sf::segment
