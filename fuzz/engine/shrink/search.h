// What a shrink pass works with: the best case so far, and a way to try an edit of it.
#pragma once

#include <functional>
#include <tuple>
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

// lower.cpp: searches for the simplest value that `accept` keeps, which it does by returning true.

using AcceptInteger = std::function<bool(int64_t)>;
using AcceptNumber = std::function<bool(Number)>;

/// The least accepted value above `rejected` and up to `accepted`, if acceptance is monotone.
uint64_t bisect(uint64_t rejected, uint64_t accepted, const std::function<bool(uint64_t)>& accept);
/// The same above 0. Most thresholds are small, so it climbs by squaring before it bisects.
uint64_t lower_count(uint64_t accepted, const std::function<bool(uint64_t)>& accept);

void lower_size(int64_t size, const Range& range, const AcceptInteger& accept);
void lower_integer(int64_t value, const Range& range, const AcceptInteger& accept);
/// In the way that suits a draw of this kind.
void lower_number(Kind kind, Number value, const Range& range, const AcceptNumber& accept);

/// Removes what it can of `length()` items, in runs of halving length from the last.
/// `erase(first, count)` returns whether the run went.
void erase_runs(const std::function<int64_t()>& length, int64_t min_length,
                const std::function<bool(int64_t, int64_t)>& erase);

// The numbers of a case, whether they are draws or elements of arrays.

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
