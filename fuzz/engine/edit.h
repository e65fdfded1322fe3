// Edits of a recorded tree, for shrinking and mutation. The result is a draft: it need not be
// valid, because the generator runs over it again.
#pragma once

#include <cstdint>
#include <functional>

#include "fuzz/engine/node.h"

namespace sf::engine {

/// Sets a number, a flag, an option's presence or a choice's index.
void set_value(Node& node, int64_t value);

/// A size, an integer or a list, whose amount is its length.
inline bool is_amount(const Node& node) { return node.is_count() || node.is_list(); }
inline int64_t amount_of(const Node& node) { return node.is_list() ? node.length() : node.value; }
/// A list grows by copies of its last element, which keeps more of its features than new ones do.
void set_amount(Node& node, int64_t amount);

/// Makes the node, and all below it, simplest.
void reset(Node& node);

/// Gives an array its own copy of its fill to change. Does nothing to another kind of node.
void edit_fill(Node& node, const std::function<void(Fill&)>& change);

/// Says from which index every array axis that gets shorter loses its slices.
void crop_arrays_at(Node& tree, int64_t index);

// These keep each reference into the list pointing at the element that it pointed at.
/// References to an erased element pass to what that element referred to, or to its predecessor.
void erase_elements(Node& tree, const Path& list, int64_t first, int64_t count);
void insert_element(Node& tree, const Path& list, int64_t position, Node element);
void swap_elements(Node& tree, const Path& list, int64_t a, int64_t b);

/// Equal for the draws that one line of a generator makes in the elements of a list.
uint64_t role_of(const Node& tree, const Path& path);

}  // namespace sf::engine
