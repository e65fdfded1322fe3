// Mutation and crossover of case trees. Each result is valid, because the generator rebuilds it.
#pragma once

#include <cstdint>
#include <optional>

#include "fuzz/engine/build.h"
#include "fuzz/engine/risks.h"

namespace sf::engine {

/// `parent` is a recorded tree. Gives nothing if the generator discards the mutant.
std::optional<Case> mutate(const Generator& generator, const Node& parent, uint64_t seed);

struct Mutant {
  std::optional<Case> item;
  /// Those that were changed.
  std::vector<uint64_t> roles;
};

/// Changes as many draws as it can at an even chance of not spoiling the parent.
Mutant mutate_within(const Generator& generator, const Node& parent, Risks& risks, uint64_t seed);

/// `parent` with one size, integer or list length set to `value`. Unlike a mutant it may be large,
/// since the value is there to meet a condition. Nothing if no draw can take it.
std::optional<Case> with_number(const Generator& generator, const Node& parent, int64_t value,
                                uint64_t seed);

/// The same for the draw at `path`, which may also be a reference. Now and then the other draws of
/// its line of the generator get the value too. For a value beyond the draw's bounds, an earlier
/// choice changes as well, which may lift them.
std::optional<Case> with_number_at(const Generator& generator, const Node& parent, const Path& path,
                                   int64_t value, int64_t max_elements, uint64_t seed);

/// `parent` with a part taken from the same place in `donor`.
std::optional<Case> crossover(const Generator& generator, const Node& parent, const Node& donor,
                              uint64_t seed);

}  // namespace sf::engine
