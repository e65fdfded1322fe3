// The ways to run a generator. Each gives nothing if the generator discards the case.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include <shapefuzz/source.h>

#include "fuzz/engine/drawer.h"

namespace sf::engine {

/// A generator with its result put aside.
using Generator = std::function<void(Source&)>;

std::optional<Case> build(const Generator& generator, const DrawPlan& plan);

/// Case `index` of the run seeded by `seed`.
std::optional<Case> generate(const Generator& generator, uint64_t seed, int64_t index,
                             bool record = true);

/// Exactly the stored case. Throws CaseError for a draw that is out of range or that nothing reads.
std::optional<Case> replay(const Generator& generator, const Node& stored);

/// The valid case nearest to an edited tree.
std::optional<Case> repair(const Generator& generator, const Node& draft,
                           int64_t max_elements = max_case_elements);

}  // namespace sf::engine
