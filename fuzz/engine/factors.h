// The sizes that have a given product.
#pragma once

#include <span>
#include <vector>

#include "fuzz/engine/fill.h"

namespace sf::engine {

/// Rising. It takes as many steps as the square root of `number`.
std::vector<int64_t> divisors_of(int64_t number);

/// The first `most` ways to write `product` with a size from each range, from the one whose first
/// size is least.
std::vector<Shape> factorings_of(int64_t product, std::span<const Range> ranges, size_t most);

}  // namespace sf::engine
