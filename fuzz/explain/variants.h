// Edits of a case that no dim shows: other values, and other layouts.
#pragma once

#include "fuzz/engine/node.h"
#include "fuzz/engine/random.h"

namespace sf::explain {

enum class Contents : uint8_t {
  ordinary,
  of_minimum,
  /// The minimum's single elements keep their distance from the end of each axis, as in a tail.
  of_minimum_at_end,
  own,
  largest,
  zeros,
  edges,
  random
};
inline constexpr int kinds_of_contents = 8;

/// Whether other contents could make a difference.
bool has_contents(const engine::Node& tree);
/// The values of arrays and reals, and the order of lists.
void set_contents(engine::Node& tree, Contents contents, const engine::Node& minimum,
                  engine::Random& random);

/// Whether some array has strides or an offset that are not the plain ones.
bool has_odd_layout(const engine::Node& tree);
/// For the arrays at the same places.
void copy_layouts(const engine::Node& from, engine::Node& to);
void reset_layouts(engine::Node& tree);
/// Reverses the order in memory of the axes of each array whose layout is odd.
void transpose_odd_layouts(engine::Node& tree);
/// Gives each array whose layout is odd another.
void redraw_odd_layouts(engine::Node& tree, engine::Random& random);
/// Gives one array any layout, the plain one included.
void redraw_one_layout(engine::Node& tree, engine::Random& random);

/// Drafts that differ in one flag, choice or option, and one in which all layouts are plain.
std::vector<engine::Node> other_choices(const engine::Node& tree);
/// Makes one such change, at random.
void change_one_choice(engine::Node& tree, engine::Random& random);

}  // namespace sf::explain
