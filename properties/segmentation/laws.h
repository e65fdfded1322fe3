// What holds for any distance between masks, and for any loss.
#pragma once

#include "properties/segmentation/contract.h"

namespace sf::segment {

/// Never negative. A class that either mask lacks has no distance, and may be given any mark.
void distance_in_range(const Masks& masks, const Target& target);
/// A perfect prediction is at 0.
void perfect_distance(const Masks& masks, const Target& target);

/// Finite, unless it is a mean of nothing or the logarithm of a probability of 0.
void loss_in_range(const Masks& masks, const Target& target);
/// A confident prediction has a lower loss when it is right than when it is wrong.
void right_beats_wrong(const Masks& masks, const Target& target);
/// It reaches the prediction, is finite, and is 0 wherever the target is ignored.
void loss_gradient(const Masks& masks, const Target& target);

}  // namespace sf::segment
