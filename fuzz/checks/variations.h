// Arguments of a case's shapes with other values, on which the tolerance model measures a function.
// Each is a function of its seed, so a case has one verdict.
#pragma once

#include <functional>

#include "fuzz/checks/arguments.h"

namespace sf::checks {

enum class Nudge : uint8_t {
  /// A few roundings.
  rounding,
  /// Far enough that a slope moves the result more than for `rounding`, and a jump no more.
  slope,
  /// As far as a long sum, or a sum with a larger term, may round a value: over a threshold.
  threshold,
  /// Far enough that everything rounds anew.
  neighbour,
  /// The same, and far enough that small values no longer round to a tie beside larger ones.
  off_ties
};

/// Each real number moves by roundings of its own dtype, or of `least` if that is coarser. Trials
/// 2k and 2k+1 move it in opposite ways, so that a tie breaks both ways.
Arguments nudged(const Arguments& arguments, Nudge kind, DType least, uint64_t trial);

using Selection = std::function<bool(DType)>;

/// The `selected` arrays hold ordinary values, and so do real scalars if f64 is selected.
/// In eight trials, an element meets each eighth of its
/// range.
Arguments ordinary(const Arguments& arguments, const Selection& selected, uint64_t trial);

/// Ordinary values of the floating arrays, divided by `divisor` as far as their ranges allow.
Arguments small(const Arguments& arguments, double divisor);

/// `base`, with about one element in `period` taken from `other`, which has the same shapes.
Arguments mixed(const Arguments& base, const Arguments& other, int64_t period);

}  // namespace sf::checks
