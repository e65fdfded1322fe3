// A rule over dims: comparisons, joined by `and` and then by `or`.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "fuzz/explain/features.h"

namespace sf::explain {

struct Atom {
  enum class Relation : uint8_t { equal, unequal, at_least, at_most };

  std::shared_ptr<const Feature> feature;
  Relation relation = Relation::equal;
  int64_t constant = 0;

  bool holds_for(int64_t value) const;
  bool holds(const Point& point) const;
  bool is_bound() const { return relation == Relation::at_least || relation == Relation::at_most; }
  /// How unlikely it is to hold by chance. Of two rules that fit, the cheaper is believed.
  int cost() const;
};

using Relation = Atom::Relation;
using Clause = std::vector<Atom>;
using Rule = std::vector<Clause>;

bool holds(const Clause& clause, const Point& point);
bool holds(const Rule& rule, const Point& point);
/// `atom` is one of the clause's own.
bool meets_all_but(const Clause& clause, const Atom& atom, const Point& point);
int cost_of(const Clause& clause);
int cost_of(const Rule& rule);

/// Whether it parts the failing cases from the passing ones, and takes no size for a flag.
bool fits(const Rule& rule, const Evidence& evidence);

/// In the language of `when`.
std::string to_string(Rule rule);

/// The simplest rule that holds for every failing case and for no passing one. Nothing if no short
/// rule does.
std::optional<Rule> learn(const Evidence& evidence);

// The evidence says nothing of the gap between a bound and the nearest passing case.

/// Of a bound's feature, among the cases without this failure that miss only it. The atom's own
/// constant if there is none, or if it is no bound.
int64_t nearest_passing_value(const Evidence& evidence, const Clause& clause, const Atom& atom);

/// With each bound at the roundest number of its gap: `L > 64` for `L > 71`, if 8 divides L.
Rule with_round_bounds(Rule rule, const Evidence& evidence);

}  // namespace sf::explain
