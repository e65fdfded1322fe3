// Chooses parents by their rare branches. A fault behind several conditions lies past branches that
// few inputs take, and libFuzzer's own choice spreads over every count as well.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "fuzz/engine/risks.h"
#include "fuzz/property/comparisons.h"
#include "fuzz/workers/fuzzer.h"

namespace sf::runner {

/// An input that has passed.
struct Parent {
  std::string input;
  /// Null until someone needs it.
  std::shared_ptr<const engine::Node> tree;
  std::vector<Comparison> comparisons;
  /// To make it and check it.
  double seconds = 0;
  /// Most of its arrays have no elements.
  bool is_empty = false;
  /// Focus chooses by the first over the second.
  double rarity = 0;
  double cost = 1;

  /// False if the generator discards the input.
  bool load_tree(const engine::Generator& generator);
};
using ParentPtr = std::shared_ptr<Parent>;

class Focus {
 public:
  /// After each input that passed, while the fuzzer's counters are those that it set. A probe
  /// differs from its parent in one number, and so does little to explore the branches it takes.
  void add(const Fuzzer& fuzzer, const ParentPtr& parent, bool is_probe);
  /// The input that takes most of the branches which have had little attention; null if none has
  /// a branch that most inputs lack.
  ParentPtr choose();
  /// Of the rarest branch of that input.
  engine::Risks& risks() { return *branches_[chosen_].risks; }
  /// The next input is that one, with the draws of these roles changed.
  void expect(std::vector<uint64_t> changed) { changed_ = std::move(changed); }
  /// In place of `add`, if it was not made or did not pass.
  void add_loss() { end_mutant(/*was_kept=*/false); }

 private:
  struct Branch {
    int64_t hits = 0;
    /// Grows with the inputs that take it, and with the mutants that are made for its sake.
    double attention = 1;
    /// The longer it took to open, the less likely is any other search to come there.
    double worth = 1;
    /// Such mutants in a row that have not taken it.
    double losses = 0;
    /// Whether the next input is such a mutant.
    bool is_expected = false;
    double least_seconds = 0;
    ParentPtr parent;
    /// Branches that one input opened share them.
    std::shared_ptr<engine::Risks> risks;
  };

  void take(size_t counter, const ParentPtr& parent, bool is_probe);
  void end_mutant(bool was_kept);

  /// For each counter, one more than its place in `branches_`; 0 if no input has set it.
  std::vector<uint32_t> places_;
  std::vector<Branch> branches_;
  int64_t inputs_ = 0;
  // Of the next input.
  size_t chosen_ = 0;
  std::vector<size_t> expected_;
  std::vector<uint64_t> changed_;
};

}  // namespace sf::runner
