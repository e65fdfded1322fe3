// The one shrinker: it edits the tree, and lets the generator repair the edit.
#pragma once

#include <cstdint>
#include <optional>
#include <unordered_set>

#include "fuzz/engine/node.h"
#include "fuzz/engine/order.h"

namespace sf::engine {

/// Runs the generator and the check for the shrinker, in this process or another.
class Oracle {
 public:
  virtual ~Oracle() = default;
  /// As `repair` in build.h.
  virtual std::optional<Case> rebuild(const Node& draft, int64_t max_elements) = 0;
  /// Whether the case, which `rebuild` has just made, fails in the way being shrunk.
  virtual bool fails(const Case& candidate) = 0;
  /// Once true, shrinking ends with the best case so far.
  virtual bool should_stop() { return false; }
  /// Whether to try small cases that owe nothing to this one, and so may have another fault.
  virtual bool may_start_afresh() const { return true; }
};

/// All that a shrink has learnt. It is a value, so a copy resumes from the same place.
struct ShrinkState {
  explicit ShrinkState(Case failing);

  Case best;
  Complexity best_complexity;
  /// Keeps an edit that grows a size from making a huge array.
  int64_t max_elements;
  /// Hashes of the drafts and cases that led nowhere.
  std::unordered_set<uint64_t> tried;
  size_t next_pass = 0;
  bool improved_this_round = false;
  /// Since every slow pass last had a turn.
  int quick_rounds = 0;
};

/// Runs the next pass. Returns false when no pass can improve the case.
bool shrink_step(ShrinkState& state, Oracle& oracle);

/// The result depends only on the case and the oracle's answers, and shrinks no further.
Case shrink(Case failing, Oracle& oracle);

}  // namespace sf::engine
