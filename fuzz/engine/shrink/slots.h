// The numbers of a case, whether they are draws or elements of arrays.
#pragma once

#include <tuple>

#include "fuzz/engine/shrink/search.h"

namespace sf::engine {

/// Passes that cost calls for each number stop at this many.
inline constexpr size_t most_slots = 24;

/// Where a number is.
struct Slot {
  Path path;
  Kind kind = Kind::integer;
  /// Within an array.
  int64_t position = 0;
  Number value;
  Range range;

  bool comes_after(const Slot& other) const {
    return std::tie(path, position) > std::tie(other.path, other.position);
  }
};

bool holds_numbers(const Node& node);
/// In draw order. Of an array, only the elements that are spelled out.
std::vector<Slot> slots_of(const Search& search, const NodeFilter& wanted);
/// Those that are not at their simplest.
std::vector<Slot> open_slots(const Search& search);
/// Does nothing if the tree no longer has the slot.
void set_slot(Node& tree, const Slot& slot, Number value);

}  // namespace sf::engine
