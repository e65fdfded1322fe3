// What a shrink pass works with: the best case so far, and a way to try an edit of it.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "fuzz/engine/shrink.h"

namespace sf::engine {

class Search {
 public:
  /// Unwinds a pass when the oracle says to stop.
  struct Stopped {};
  using Edit = std::function<void(Node&)>;

  Search(ShrinkState& state, Oracle& oracle) : state_(state), oracle_(oracle) {}

  /// A successful attempt invalidates every reference into the tree.
  const Node& tree() const { return state_.best.tree; }
  /// An empty group if the tree no longer has the node.
  const Node& at(const Path& path) const;
  std::vector<Path> paths(const NodeFilter& wanted) const { return paths_where(tree(), wanted); }

  /// Edits a copy of the tree, and keeps the result if it is smaller and still fails.
  bool attempt(const Edit& edit);
  bool attempt_at(const Path& path, const Edit& edit);
  bool attempt_value(const Path& path, int64_t value);

  /// What the generator makes of an edit. It costs no call.
  std::optional<Node> preview(const Edit& edit);

  /// Calls `action` for each wanted node in draw order, as the tree changes under it.
  void for_each(const NodeFilter& wanted, const std::function<void(const Path&)>& action);

 private:
  ShrinkState& state_;
  Oracle& oracle_;
  int64_t improvements_ = 0;
};

/// `set_value` on the node at `path`, if there is one.
void set_value_at(Node& tree, const Path& path, int64_t value);

}  // namespace sf::engine
