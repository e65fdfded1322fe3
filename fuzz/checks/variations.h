// Arguments of a case's shapes with other values, on which the tolerance model measures a function.
// Each is a function of its seed, so a case has one verdict.
#pragma once

#include <functional>

#include "fuzz/checks/arguments.h"

namespace sf::checks {

/// Each floating element moves by up to `share` of itself, and at least to the next value of its
/// dtype. Trials 2k and 2k+1 move it in opposite ways, so that a tie breaks both ways.
Arguments nudged(const Arguments& arguments, double share, uint64_t trial);

using Selection = std::function<bool(DType)>;

/// The `selected` arrays hold ordinary values. In eight trials, an element meets each eighth of its
/// range.
Arguments ordinary(const Arguments& arguments, const Selection& selected, uint64_t trial);

/// `base`, with about one element in `period` taken from `other`, which has the same shapes.
Arguments mixed(const Arguments& base, const Arguments& other, int64_t period);

}  // namespace sf::checks
