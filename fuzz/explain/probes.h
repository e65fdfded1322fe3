// The cases that are worth trying next.
#pragma once

#include "fuzz/explain/trials.h"

namespace sf::explain {

class Probes {
 public:
  Probes(const Trials& trials, Lab& lab);

  /// Drafts of `base` with one dim changed, the nearest first: every small value, and the edges up
  /// to its bound.
  std::vector<engine::Node> scan(const engine::Case& base) const;
  /// A random case, or one near a case that has been tried.
  std::optional<engine::Case> any();
  /// Drafts that have not been tried, and miss just one atom of `rule`, as narrowly as can be.
  std::vector<engine::Node> near_misses(const Rule& rule);

  std::optional<engine::Case> build(const engine::Node& draft) const;

 private:
  int64_t other_value(int64_t value, int64_t another, const engine::Range& range);
  void edit(engine::Node& tree);
  /// By name, the draws that set a dim directly.
  std::vector<std::pair<size_t, size_t>> handles(const engine::Node& tree) const;
  std::optional<engine::Node> near_miss(const Rule& rule, const Clause& clause, const Atom& atom,
                                        int64_t aim);

  const Trials& trials_;
  Lab& lab_;
  engine::Random random_{1};
  int64_t usual_elements_;
  int64_t most_elements_;
};

}  // namespace sf::explain
