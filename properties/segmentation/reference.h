// The confusion matrix, IoU and Dice, pixel by pixel and in float64.
#pragma once

#include "properties/segmentation/masks.h"

namespace sf::segment {

Shape confusion_shape(const Options& options, int64_t batch);
Shape score_shape(const Options& options, int64_t batch);

/// With the exact threshold, as `supports` declares it.
Scores reference_scores(const Masks& masks, const Supports& supports = {});
/// With one of `cuts_for(masks, supports)`.
Scores reference_scores_at(const Masks& masks, double cut);

}  // namespace sf::segment
