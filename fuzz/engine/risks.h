// Which draws a branch depends on, as far as its mutants have shown. A mutant can then change many
// of the others at once, and still take the branch.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <unordered_map>

#include "fuzz/engine/hash.h"

namespace sf::engine {

class Risks {
 public:
  /// The chance that a change to the draws of this role (`role_of`) loses the branch.
  double of(uint64_t role) const {
    const auto found = by_role_.find(role);
    return (found == by_role_.end() ? Evidence{} : found->second).risk();
  }

  /// If the branch was lost, the changed roles share the blame by their risks.
  void learn(std::span<const uint64_t> changed, bool was_kept) {
    double all_kept = 1;
    for (const uint64_t role : changed) all_kept *= 1 - of(role);
    for (const uint64_t role : changed) {
      Evidence& evidence = by_role_[role];
      if (!was_kept) evidence.losses += evidence.risk() / (1 - all_kept);
      ++evidence.changes;
    }
  }

  /// Notes that a parent has this value, and gives the share of the parents that had it.
  double count_use(uint64_t role, int64_t value) {
    return ++uses_[combine(role, static_cast<uint64_t>(value))] / (++uses_[role] + 1);
  }

  /// For a deeper branch, which these changes opened. It keeps the conditions of this one.
  Risks after(std::span<const uint64_t> changed) const {
    Risks deeper;
    deeper.by_role_ = by_role_;
    const double share = 0.5 / static_cast<double>(std::max<size_t>(changed.size(), 1));
    for (auto& [role, evidence] : deeper.by_role_) evidence = {evidence.risk() * 1.5, 1.5};
    for (const uint64_t role : changed)
      deeper.by_role_[role] = {std::min(of(role) + share, 0.9), 1};
    return deeper;
  }

 private:
  struct Evidence {
    double losses = 0.08;
    double changes = 0.7;

    double risk() const { return losses / changes; }
  };

  std::unordered_map<uint64_t, Evidence> by_role_;
  std::unordered_map<uint64_t, double> uses_;
};

}  // namespace sf::engine
