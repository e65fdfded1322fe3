// Whether two results of one computation differ by more than rounding. docs/checks.md has the
// rules. Most results are settled here, with no further call; tolerance/model.h measures the rest.
#pragma once

#include <optional>
#include <string>

#include <shapefuzz/expect.h>

#include "fuzz/checks/subject.h"

namespace sf::checks {

/// How one side of a comparison is computed. Undefined if it refuses the arguments.
using Side = std::function<Array(const Arguments&)>;

struct Rules {
  std::optional<Tolerance> tolerance;
  /// Whether a tie or a threshold within a few roundings of the input excuses any difference.
  bool excuses_jumps = true;
  /// The wanted side is another function, whose own error against float64 is worth measuring.
  bool has_reference = false;
  /// A backward pass cancels far more than its result shows.
  bool is_gradient = false;
  /// Both sides may round to this dtype, whatever their arguments and results are.
  DType precision = f64;
};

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

}  // namespace sf::checks
