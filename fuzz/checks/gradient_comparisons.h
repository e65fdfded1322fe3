// Compares a backward pass with another run of itself. Finite differences cannot see what these do:
// they run in float64, on one layout.
#pragma once

#include <shapefuzz/expect.h>

#include "fuzz/checks/subject.h"

namespace sf::checks {

/// The gradients in the arguments' own dtypes must be close to those of `wanted`, which the same
/// arguments gave in `dtype`.
void compare_gradient_precisions(Subject& subject, DType dtype, const Returned& wanted,
                                 std::optional<Tolerance> tolerance);

/// False if the wider dtype changes more than rounding, as where an epsilon follows the dtype.
bool is_same_function_in(DType dtype, Subject& subject);

/// The case's layouts, of the arguments and of the incoming gradient, must give the gradients that
/// contiguous copies give. Does nothing if no argument is marked `grad`.
void compare_gradient_layouts(Subject& subject, std::optional<Tolerance> tolerance,
                              std::string_view check);

}  // namespace sf::checks
