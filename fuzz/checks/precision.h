// The dtype to whose digits an output is held, and the arithmetic of errors.
#pragma once

#include "fuzz/checks/comparison.h"
#include "fuzz/checks/variations.h"

namespace sf::checks {

inline bool is_half(DType dtype) { return dtype == f16 || dtype == bf16; }

/// What a short, well-conditioned computation may lose, relative to its result. Half precision has
/// few digits to spare, and its long sums are taken in float32.
inline double usual_error(DType precision) {
  return (is_half(precision) ? 4 : 32) * epsilon_of(precision);
}

/// Whether the wanted side changes with the `selected` arrays.
bool depends_on(const Comparison& comparison, const Selection& selected);

/// Whether there are floating arguments, and none has more digits than `dtype`.
bool is_finest(DType dtype, const Arguments& arguments);

/// From the dtypes alone. A result cannot excuse itself by having fewer digits than its arguments
/// and the wanted one.
DType evident_precision(const Comparison& comparison);
/// The coarsest of `precision` and the dtypes of the arguments on which the output depends. It may
/// call the wanted side.
DType fed_precision(const Comparison& comparison, DType precision);

/// Runs `check(f64)`. TF32 gets its allowance only where it ran: if the check fails, and passes
/// `afresh` once TF32 is switched off, then `check(f16)` decides, since TF32 has the digits of f16.
void allowing_tf32(const std::function<void(DType precision)>& check,
                   const std::function<void()>& afresh);

/// Of two dtypes, the floating one whose small values lose digits first.
DType coarsest_range(DType one, DType other);

/// Zero between two NaNs, and infinite between a NaN and a number. An infinity stands for all that
/// `dtype` cannot hold.
double distance(double got, double want, DType dtype);

/// The value that `share` of them lie below; 0 if there are none. Reorders them.
double quantile(std::vector<double>& values, double share);

}  // namespace sf::checks
