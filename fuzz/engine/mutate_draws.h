// What mutate.cpp shares with mutate_aimed.cpp.
#pragma once

#include <map>

#include "fuzz/engine/chance.h"
#include "fuzz/engine/node.h"

namespace sf::engine {

/// Far enough into a run that the size budget has stopped growing.
inline constexpr int64_t mature_index = 1000;

/// The draws that each line of the generator made.
std::map<uint64_t, std::vector<Path>> draws_by_role(const Node& tree);

/// A draw that the draft lacks is made anew by chance.
void forget(Node& tree, Path path);
void mutate_one(Node& tree, const Path& path, Chance& chance);

}  // namespace sf::engine
