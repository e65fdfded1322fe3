// Predictions for a given target: unrelated to it, mostly right, or perfect.
#pragma once

#include <shapefuzz/source.h>

#include "properties/segmentation/planes.h"

namespace sf::segment {

struct PredictionPlan {
  const Options& options;
  const Supports& supports;
  DType dtype = f32;
  bool perfect = false;
};

/// The highest label that a mask of this form and dtype can carry.
int64_t highest_label(Form form, DType dtype, const Options& options);

/// In the form `plan.options.pred`, for a target whose labels are `truth`.
Planes draw_prediction(Source& src, const Planes& truth, const PredictionPlan& plan);

}  // namespace sf::segment
