// The one shrinker: it edits the tree, and lets the generator repair the edit.
#pragma once

#include <cstdint>
#include <optional>
#include <unordered_map>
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
  /// The same of a case that is like the best but need be no smaller, and will not take its place.
  /// It tells which cases to try next. Nothing, from an oracle that can only try smaller ones.
  virtual std::optional<bool> fails_too(const Case& /*other*/) { return std::nullopt; }
  /// Told of each new best case.
  virtual void on_smaller(const Case& /*best*/) {}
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
  /// Hashes of the drafts that made no case, or none that was smaller than the best at the time.
  std::unordered_set<uint64_t> not_smaller;
  /// Hashes of the drafts whose cases pass.
  std::unordered_set<uint64_t> passing;
  /// The answers of `fails_too`, by the hash of the draft.
  std::unordered_map<uint64_t, bool> others;
  /// Whether each input that was run fails, by Case::input_hash.
  std::unordered_map<uint64_t, bool> inputs;
  size_t stage = 0;
  /// Within the stage.
  size_t next_pass = 0;
  bool improved_this_round = false;
  /// Since every pass last had a turn.
  int rounds = 0;
};

/// Runs the next pass. Returns false when no pass can improve the case.
bool shrink_step(ShrinkState& state, Oracle& oracle);

/// The result depends only on the case and the oracle's answers, and shrinks no further.
Case shrink(Case failing, Oracle& oracle);

}  // namespace sf::engine
