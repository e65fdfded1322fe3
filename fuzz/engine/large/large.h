// Very large cases: a few simple ones, each past a size at which a counter sticks or an index
// wraps.
//
// Such a case is a tree like any other, with a mark at its root. The mark lifts the bounds that
// nobody stated, and tells the runner that lack of time or memory is no fault. ladders.h plans the
// cases, and shrink.cpp shrinks them.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "fuzz/engine/node.h"

namespace sf::engine {

class Oracle;

/// The name of the flag.
inline constexpr std::string_view very_large_mark = "(very large)";

/// As powers of two: where u8 and bf16, f16, i16, u16, f32, i32 and u32 stop counting by ones.
inline constexpr std::array dtype_limits = {8, 11, 15, 16, 24, 31, 32};

/// In a very large case, the bound of a size for which the user stated none.
inline constexpr int64_t very_large_max_size = int64_t{1} << 33;
inline constexpr int64_t very_large_max_elements = int64_t{1} << 35;
/// A case up to this volume costs no more than those that a random search draws.
inline constexpr int64_t ordinary_volume = int64_t{1} << 21;

inline bool is_very_large(const Node& tree) {
  const Node* mark = tree.child(very_large_mark);
  return mark != nullptr && mark->kind == Kind::flag && mark->value != 0;
}

/// The elements of a recorded case. If it draws no arrays, its check makes them from the sizes.
int64_t volume_of(const Node& tree);

/// Takes few calls, since each may take seconds. A fault that an ordinary case shows too goes on to
/// the usual shrinker.
Case shrink_very_large(Case failing, Oracle& oracle);

}  // namespace sf::engine
