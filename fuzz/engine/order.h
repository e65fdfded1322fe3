// The one total order on cases, which gives a fault one minimum.
#pragma once

#include <compare>
#include <cstdint>
#include <vector>

#include "fuzz/engine/node.h"

namespace sf::engine {

/// Compares member by member.
struct Complexity {
  int64_t list_elements = 0;
  /// Choices, flags, options and permutations off their first value, empty axes and ranks of 0.
  int64_t choices = 0;
  int64_t array_elements = 0;
  std::vector<uint64_t> draws;

  auto operator<=>(const Complexity&) const = default;
};

Complexity complexity(const Node& tree);

/// Whether this node alone counts among `choices`.
bool is_off_first(const Node& node);

}  // namespace sf::engine
