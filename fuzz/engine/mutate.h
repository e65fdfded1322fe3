// Mutation and crossover of case trees. Each result is valid, because the generator rebuilds it.
#pragma once

#include <cstdint>
#include <optional>

#include "fuzz/engine/build.h"

namespace sf::engine {

/// `parent` is a recorded tree. Gives nothing if the generator discards the mutant.
std::optional<Case> mutate(const Generator& generator, const Node& parent, uint64_t seed);

/// `parent` with one size, integer or list length set to `value`. Unlike a mutant it may be large,
/// since the value is there to meet a condition. Nothing if no draw can take it.
std::optional<Case> with_number(const Generator& generator, const Node& parent, int64_t value,
                                uint64_t seed);

/// `parent` with a part taken from the same place in `donor`.
std::optional<Case> crossover(const Generator& generator, const Node& parent, const Node& donor,
                              uint64_t seed);

}  // namespace sf::engine
