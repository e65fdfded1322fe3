// What `--stats` counts.
#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "fuzz/engine/node.h"

namespace sf::runner {

using FeatureTally = std::map<std::string, int64_t>;

/// Adds one for each feature that the case has: a dim that is not zero, a label chosen
/// ("dtype=f16"), a flag set, an option present, a permutation out of order. A feature that the
/// case could have had gets an entry all the same.
void count_features(const engine::Case& item, FeatureTally& tally);

}  // namespace sf::runner
