// Tells that the findings of several properties have one cause.
#pragma once

#include <string>

#include "fuzz/property/failure.h"

namespace sf::report {

/// The innermost frame of a library or the lines of a kernel, such as "IndexError at
/// timm/optim/lamb.py:90 in step". Empty if the failure has none, as a wrong result has not.
std::string origin_of(const runner::Failure& failure);

}  // namespace sf::report
