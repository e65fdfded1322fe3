// Other arguments like those of a case: in another dtype or layout, or with other values.
#pragma once

#include <functional>
#include <span>

#include <shapefuzz/detail/call.h>

namespace sf::checks {

using detail::Argument;
using detail::Arguments;
using detail::Operand;

/// Where an array is among the arguments.
struct OperandPlace {
  size_t argument = 0;
  size_t position = 0;

  template <class All>
  auto& in(All& arguments) const {
    return arguments[argument].operands[position].array;
  }
};

/// Of all the arrays, in the order of `Returned::gradients`.
std::vector<OperandPlace> places_in(const Arguments& arguments);

/// With each array replaced by `change(operand)`.
Arguments with_arrays(Arguments arguments, const std::function<Array(const Operand&)>& change);

/// In the operand's dtype and layout.
Array with_values(const Operand& operand, std::span<const double> values);
/// With each floating array that has fewer digits converted to `dtype`.
Arguments widened(const Arguments& arguments, DType dtype);

/// Whether all have the strides of a new array, and no offset.
bool is_contiguous(const Arguments& arguments);
Arguments contiguous(const Arguments& arguments);

bool has_array(const Arguments& arguments, const std::function<bool(DType)>& test);
/// Whether there is a floating array or scalar whose values can vary.
bool has_reals(const Arguments& arguments);
int64_t count_elements(const Arguments& arguments);

/// The floating dtype with the fewest digits; f64 if there is none.
DType coarsest(DType one, DType other);
DType coarsest_dtype(const Arguments& arguments);

bool is_finite(const Array& array);
bool is_finite(const Arguments& arguments);

// The tolerance model measures a function on these. Each is a function of its seed, so a case has
// one verdict.

enum class Nudge : uint8_t {
  /// A few roundings.
  rounding,
  /// The same, but a small value moves as it would when added to one of ordinary size.
  absorbed,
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

/// The `selected` arrays hold ordinary values, and so do real scalars if f64 is selected. In eight
/// trials, an element meets each eighth of its range.
Arguments ordinary(const Arguments& arguments, const Selection& selected, uint64_t trial);

/// Ordinary values of the floating arrays, divided by `divisor` as far as their ranges allow.
Arguments small(const Arguments& arguments, double divisor);

/// Each element of a floating array is `change(element)`, as far as its range allows.
Arguments with_reals(const Arguments& arguments, const std::function<double(double)>& change);

/// `base`, with about one element in `period` taken from `other`, which has the same shapes.
Arguments mixed(const Arguments& base, const Arguments& other, int64_t period);

}  // namespace sf::checks
