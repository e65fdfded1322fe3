// What a shrink pass works with: the best case so far, and a way to try an edit of it.
#pragma once

#include <functional>
#include <vector>

#include "fuzz/engine/edit.h"
#include "fuzz/engine/shrink.h"

namespace sf::engine {

using Edit = std::function<void(Node&)>;
using Edits = std::vector<Edit>;

class Search {
 public:
  /// Unwinds a pass when the oracle says to stop.
  struct Stopped {};

  Search(ShrinkState& state, Oracle& oracle);

  /// A successful attempt invalidates every reference into the tree.
  const Node& tree() const { return state_.best.tree; }
  /// An empty group if the tree no longer has the node.
  const Node& at(const Path& path) const;
  std::vector<Path> paths(const NodeFilter& wanted) const { return paths_where(tree(), wanted); }

  /// Edits a copy of the tree, and keeps the result if it is smaller and still fails.
  /// If it `needs_contents`, a case whose arrays are all at their simplest is not worth a call.
  bool attempt(const Edit& edit, bool needs_contents = false);
  bool attempt_at(const Path& path, const Edit& edit);
  bool attempt_value(const Path& path, int64_t value);

  /// Whether the edited case fails, though it need be no smaller. The best case stays.
  bool fails_too(const Edit& edit);

  // These two cost no call.
  /// What the generator makes of an edit.
  std::optional<Node> preview(const Edit& edit);
  bool is_smaller(const Edit& edit);

  bool may_start_afresh() const { return oracle_.may_start_afresh(); }
  int64_t improvements() const { return improvements_; }

  /// Calls `action` for each wanted node in draw order, as the tree changes under it.
  void for_each(const NodeFilter& wanted, const std::function<void(const Path&)>& action);

 private:
  Node draft_of(const Edit& edit) const;
  std::optional<Case> smaller_case(const Node& draft, uint64_t draft_hash);

  ShrinkState& state_;
  Oracle& oracle_;
  int64_t improvements_ = 0;
  /// A draft that is known to be smaller than the present best, and need not be built again.
  std::optional<uint64_t> just_passed_;
};

// These do nothing to a tree that has no node at `path`.
void set_value_at(Node& tree, const Path& path, int64_t value);
Edit edit_at(const Path& path, const Edit& edit);
Edit with_value(const Path& path, int64_t value);

Edit both(const Edit& first, const Edit& second);

inline bool has_contents(const Node& node) { return node.fill && !is_simplest(node); }
inline bool is_open_size(const Node& node) { return node.kind == Kind::size && !is_simplest(node); }

}  // namespace sf::engine
