// How far a function's outputs move when its arguments move by a few roundings.
#pragma once

#include "fuzz/checks/subject.h"

namespace sf::checks {

/// An upper bound on the number of terms in any sum: the elements of the largest argument.
double terms_of(const Arguments& arguments);

/// For each element of each of `outputs`, which `arguments` gave, the furthest that it moved with
/// roundings of the size of `precision`. Infinite where it became NaN or infinite, or ceased to be.
std::vector<std::vector<double>> noise_of(const Function& function, const Arguments& arguments,
                                          const Outputs& outputs, DType precision);

}  // namespace sf::checks
