#include "fuzz/explain/gap.h"

#include <algorithm>

namespace sf::explain {
namespace {

/// The multiple of the greatest power of two or of ten. Both ends are 0 or more.
int64_t roundest(int64_t lo, int64_t hi) {
  int64_t best = hi;
  int64_t best_unit = 1;
  for (const int64_t base : {2, 10}) {
    for (int64_t unit = 1; unit <= hi / base && hi / (unit * base) * (unit * base) >= lo;) {
      unit *= base;
      if (unit > best_unit) {
        best_unit = unit;
        best = hi / unit * unit;
      }
    }
  }
  return best;
}

}  // namespace

int64_t nearest_passing_value(const Evidence& evidence, const Clause& clause, const Atom& atom) {
  std::optional<int64_t> nearest;
  for (const Point& point : evidence.passing) {
    if (!atom.is_bound() || !meets_all_but(clause, atom, point)) continue;
    const int64_t value = atom.feature.at(point);
    if (!nearest || (value > *nearest) == (atom.relation == Atom::Relation::at_least))
      nearest = value;
  }
  return nearest.value_or(atom.constant);
}

Rule with_round_bounds(Rule rule, const Evidence& evidence) {
  for (Clause& clause : rule) {
    for (Atom& atom : clause) {
      const int64_t wall = nearest_passing_value(evidence, clause, atom);
      if (wall == atom.constant || std::min(wall, atom.constant) < 0 ||
          atom.feature.form == Feature::Form::difference)
        continue;
      const bool is_lower = atom.relation == Atom::Relation::at_least;
      atom.constant = is_lower ? roundest(wall, atom.constant - 1) + 1
                               : std::min(roundest(atom.constant, wall), wall - 1);
    }
  }
  return rule;
}

}  // namespace sf::explain
