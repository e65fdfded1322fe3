// The reference's gradients.
#pragma once

#include <optional>
#include <vector>

#include "properties/optimizer/interval.h"
#include "properties/optimizer/program.h"

namespace sf::optimization {

/// Row-major. None is not the same as zeros: an optimizer skips a parameter that has none.
using Gradient = std::optional<Intervals>;

/// Adds the gradients of one pass, taken where the parameters hold `values`, to `gradients`.
void accumulate_gradients(const Program& program, const Pass& pass,
                          const std::vector<std::vector<double>>& values,
                          std::vector<Gradient>& gradients);

}  // namespace sf::optimization
