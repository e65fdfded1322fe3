// The confusion matrix, IoU and Dice, pixel by pixel and in float64, and how a target is compared
// with them.
#pragma once

#include <shapefuzz/expect.h>

#include "properties/segmentation/generator.h"

namespace sf::segment {

/// With the exact threshold, as `supports` declares it.
Scores reference_scores(const Masks& masks, const Supports& supports = {});

/// One of the scores in 0..1.
struct Ratio {
  std::string_view label;
  Array Scores::* member;
};
/// Those that the target returns.
std::vector<Ratio> ratios_of(const Supports& supports);

/// For a target to write to, without changing what is expected of it.
Masks clone(const Masks& masks);

/// Every result that `supports` declares is there, in the shape that `masks` call for.
void expect_shapes(const Scores& scores, const Masks& masks, const Supports& supports);
/// From a clone, and with the shapes checked.
Scores score(const Masks& masks, const Target& target);

/// Counts are exact, so this is the rounding of a few divisions and of the means that follow.
Tolerance tolerance_of(const Array& ratio, const Masks& masks, const Supports& supports);

/// Skips a result that `want` leaves undefined.
void expect_scores(const Scores& got, const Scores& want, const Masks& masks,
                   const Supports& supports);
/// `got` is the reference at one of the cuts that rounding allows.
void expect_reference(const Scores& got, const Masks& masks, const Supports& supports);

/// A sample counts the same whichever others share its batch.
void batch_splitting(const Split& split, const Target& target);

/// Counts are exact, but one that float32 cannot hold may be rounded on its way out.
void expect_counts(const Array& got, const Array& want);
/// That relative error, where none is above `largest`.
double rounding_of_counts(DType dtype, double largest);

}  // namespace sf::segment
