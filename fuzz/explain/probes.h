// The cases that are worth trying next.
#pragma once

#include "fuzz/explain/coverage.h"
#include "fuzz/explain/rule.h"
#include "fuzz/explain/walk.h"

namespace sf::explain {

/// A part of all points, in which a rule could be wrong in its own way.
struct Region {
  Walk::Goal contains;
  /// Those that decide whether a point is in it.
  std::vector<size_t> dims;
  bool should_fail = false;
  Coverage coverage;
  /// How many of the cases tried have been looked at.
  size_t covered = 0;
  /// The positions of those that it contains.
  std::vector<size_t> members;
  /// How often it has been tried since it had no new dims to offer.
  int repeats = 0;
};

/// For each clause, where it alone holds; for each atom, where it alone is missed; and all outside.
std::vector<Region> regions_of(const Rule& rule);

class Probes {
 public:
  Probes(const Trials& trials, DimSetter& setter, Executor& executor);

  /// The minimum with one dim or choice changed, the nearest first.
  std::vector<engine::Case> around_minimum();
  /// Of several with dims that have not been tried, the one that is least like those that have.
  /// Nothing if it finds no such dims.
  std::optional<engine::Case> fresh_in(Region& region);
  /// Any, with whatever dims.
  std::optional<engine::Case> any_in(Region& region);
  /// For an atom such as `L == 33`, those at which it would recur if it were really a remainder.
  /// For `256 % D == 0`, the other powers of two.
  std::vector<engine::Case> recurrences(const Clause& clause, const Atom& atom);
  /// One for which only `bound` decides, with its feature between the bound and `wall`.
  std::optional<engine::Case> in_gap(const Rule& rule, const Clause& clause, const Atom& bound,
                                     int64_t wall);

 private:
  struct Candidate {
    engine::Case item;
    Point point;
    Traits traits;
  };

  void update(Region& region) const;
  int64_t element_limit(const Region& region);
  void edit_unnamed_draws(engine::Node& tree);
  std::optional<engine::Case> propose(const Region& region);

  const Trials& trials_;
  DimSetter& setter_;
  Executor& executor_;
  engine::Random random_{1};
  Walk walk_;
  /// Built, and not yet chosen.
  std::deque<Candidate> candidates_;
};

}  // namespace sf::explain
