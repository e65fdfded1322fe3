// Whether two results of one computation differ by more than rounding. docs/checks.md has the
// rules. Most results are settled here, with no further call; tolerance/model.h measures the rest.
#pragma once

#include "fuzz/checks/subject.h"

namespace sf::checks {

/// How one side of a comparison is computed. Undefined if it refuses the arguments.
using Side = std::function<Array(const Arguments&)>;

struct Comparison {
  const Arguments& arguments;
  Array got;
  Array want;
  /// Without them, only the result's own size counts.
  Side got_for;
  Side want_for;
  Rules rules;
  /// If set, gives another measure of the output's ordinary size.
  std::function<double()> other_size;
};

/// How `got` differs by more than rounding, if it does.
std::optional<std::string> difference(const Comparison& comparison, Evidence& evidence);

/// The same for all the outputs of two functions, which gave `got` and `want` for `arguments`.
std::optional<std::string> difference(const Arguments& arguments, const Function& function,
                                      const Outputs& got, const Function& other,
                                      const Outputs& want, const Rules& rules, Evidence& evidence);

/// The elements of what a side gives for other arguments; none if it refuses them, or gives another
/// shape.
std::vector<double> got_for(const Comparison& comparison, const Arguments& arguments);
std::vector<double> wanted_for(const Comparison& comparison, const Arguments& arguments);
/// The first less the second.
std::vector<double> errors_for(const Comparison& comparison, const Arguments& arguments);

/// With both sides given their arguments in `dtype`. It refers to `comparison`.
Comparison widened(const Comparison& comparison, DType dtype);

/// One output of `function`, which must outlive it.
Side output_of(const Function& function, size_t output);

/// The message of the Mismatch that `expect` throws.
std::optional<std::string> mismatch_of(const std::function<void()>& expect);

// precision.cpp: the dtype to whose digits an output is held, and the arithmetic of errors.

inline bool is_half(DType dtype) { return dtype == f16 || dtype == bf16; }

/// What a short, well-conditioned computation may lose, relative to its result. Half precision has
/// few digits to spare, and its long sums are taken in float32.
inline double usual_error(DType precision) {
  return (is_half(precision) ? 4 : 32) * epsilon_of(precision);
}

/// Whether the wanted side changes with the `selected` arrays.
bool depends_on(const Comparison& comparison, const Selection& selected);

/// From the dtypes alone. A result cannot excuse itself by having fewer digits than its arguments
/// and the wanted one.
DType evident_precision(const Comparison& comparison);
/// The coarsest of `precision` and the dtypes of the arguments on which the output depends. It may
/// call the wanted side.
DType fed_precision(const Comparison& comparison, DType precision);

/// Runs `check(f64)`. TF32 gets its allowance only where it ran: if the check fails, and passes
/// `afresh` once TF32 is switched off, then `check(bf16)` decides: TF32 cuts, so its errors add up.
void allowing_tf32(const std::function<void(DType precision)>& check,
                   const std::function<void()>& afresh);

/// Of two dtypes, the floating one whose small values lose digits first.
DType coarsest_range(DType one, DType other);

/// Zero between two NaNs, and infinite between a NaN and a number. An infinity stands for all that
/// `dtype` cannot hold.
double distance(double got, double want, DType dtype);

/// The value that `share` of them lie below; 0 if there are none. Reorders them.
double quantile(std::vector<double>& values, double share);

// reference.cpp

/// A function, and what it gave.
struct Answer {
  const Function& function;
  const Returned& returned;
};

/// Fails the case under the label "reference" unless structure, dtypes and values are alike.
void expect_match(const Arguments& arguments, const Answer& got, const Answer& want, Rules rules,
                  Evidence& evidence);

}  // namespace sf::checks
