// Changes the sizes of a case so that conditions on its dims hold.
#pragma once

#include <optional>
#include <span>

#include "fuzz/engine/expression.h"
#include "fuzz/engine/random.h"

namespace sf::engine {

bool all_hold(std::span<const Expression> conditions, const Dims& dims);

/// A draft of `base` with as few dims changed as it can, each as little. It changes the sizes,
/// integers, flags and list lengths at the root, within their bounds. With `wants_small`, the sizes
/// that no condition names become their least. Nothing if a bounded search finds no solution.
std::optional<Node> draft_where(const Case& base, std::span<const Expression> conditions,
                                bool wants_small, Random& random);

}  // namespace sf::engine
