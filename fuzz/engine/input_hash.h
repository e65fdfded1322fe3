// Hashes the input that a generator makes, so that a shrink can tell when two trees give the same.
#pragma once

#include <cstdint>
#include <optional>
#include <utility>

#include "fuzz/engine/hash.h"
#include "fuzz/engine/node.h"

namespace sf::engine {

/// An array counts by its elements and strides, and not by the recipe and layout that gave them.
class InputHash {
 public:
  /// The draws within a list or an option have been added before it.
  void add_draw(const Node& node) {
    if (is_in_layout_ || node.kind == Kind::array || node.kind == Kind::group) return;
    if (node.is_list() || node.kind == Kind::option) {
      hash_ = combine(hash_, node.is_list() ? node.length() : node.value);
    } else {
      hash_ = combine(hash_, hash_of(node));
    }
  }

  void open_layout() {
    add_unused_layout();
    is_in_layout_ = true;
  }
  void close_layout(uint64_t layout) {
    is_in_layout_ = false;
    unused_layout_ = layout;
  }

  void add_array(uint64_t array, uint64_t its_layout) {
    if (unused_layout_ == its_layout) unused_layout_.reset();
    hash_ = combine(hash_, array);
  }

  /// Dims are part of it, since a known fault's `when` reads them.
  uint64_t finish(const Dims& dims) {
    add_unused_layout();
    for (const auto& [name, value] : dims) hash_ = combine(combine(hash_, name), value);
    return hash_;
  }

 private:
  /// A layout that went to no drawn array is used in some way that the engine cannot see.
  void add_unused_layout() {
    if (const auto layout = std::exchange(unused_layout_, {})) hash_ = combine(hash_, *layout);
  }

  uint64_t hash_ = 0;
  bool is_in_layout_ = false;
  std::optional<uint64_t> unused_layout_;
};

}  // namespace sf::engine
