// What the runner can know of the signature behind a case.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include <shapefuzz/property.h>

#include "fuzz/signature/signature.h"

namespace sf::checks {

/// The conditions on dims that hold of all its cases, beside their bounds. Nothing for a case that
/// no signature made.
std::optional<std::vector<std::string>> constraints_of(const detail::Trial& trial);
/// The same, given the dims of one of its cases.
std::vector<std::string> constraints_of(const signature::Signature& signature,
                                        const engine::Dims& dims);

}  // namespace sf::checks
