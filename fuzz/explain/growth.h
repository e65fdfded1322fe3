// Cases in which several sizes grow together. A network may pass only once H and W are both large,
// which no change of one dim reaches, and few random cases do.
#pragma once

#include <vector>

#include "fuzz/engine/node.h"

namespace sf::explain {

/// Drafts of `tree` with two or three neighbouring sizes, or all, at one value. The smallest values
/// come first.
std::vector<engine::Node> grown_together(const engine::Node& tree);

}  // namespace sf::explain
