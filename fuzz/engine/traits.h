// What a case is like, beyond the branches that it takes. A fuzzer keeps a case with a new trait.
#pragma once

#include <cstdint>
#include <functional>

#include "fuzz/engine/node.h"

namespace sf::engine {

/// Calls `add` with a hash of each trait: the class of each dim and draw, each two dims that are
/// equal, and the dtype and layout of each array.
void for_each_trait(const Case& item, const std::function<void(uint64_t)>& add);

}  // namespace sf::engine
