// A rule over dims: comparisons, joined by `and` and then by `or`.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace sf::explain {

/// The value of each dim, by its position among the names.
using Point = std::vector<int64_t>;
using Names = std::span<const std::string>;

/// A number that is computed from dims.
struct Feature {
  enum class Form : uint8_t {
    /// `a`, which is 0 or 1.
    flag,
    /// `a`, `a * b`, `a * b * c`...
    product,
    sum,
    /// `a - factor * b`, or with three dims `a - b * c`.
    difference
  };

  Form form = Form::product;
  std::vector<size_t> dims;
  int64_t factor = 1;
  /// If not 0, all of it is taken modulo this.
  int64_t modulus = 0;
  /// Or modulo this dim.
  std::optional<size_t> divisor;

  bool is_remainder() const { return modulus != 0 || divisor; }

  int64_t at(const Point& point) const;
};

struct Atom {
  enum class Relation : uint8_t { equal, unequal, at_least, at_most };

  Feature feature;
  Relation relation = Relation::equal;
  int64_t constant = 0;

  bool holds_for(int64_t value) const;
  bool holds(const Point& point) const { return holds_for(feature.at(point)); }
  bool is_bound() const { return relation == Relation::at_least || relation == Relation::at_most; }
  /// How unlikely it is to hold by chance. Of two rules that fit, the cheaper is believed.
  int cost() const;
};

using Form = Feature::Form;
using Relation = Atom::Relation;
using Clause = std::vector<Atom>;
using Rule = std::vector<Clause>;

bool holds(const Clause& clause, const Point& point);
bool holds(const Rule& rule, const Point& point);
/// `atom` is one of the clause's own.
bool meets_all_but(const Clause& clause, const Atom& atom, const Point& point);
int cost_of(const Clause& clause);
int cost_of(const Rule& rule);

/// In the language of `when`.
std::string to_string(Rule rule, Names names);

struct Evidence {
  std::vector<std::string> names;
  /// The minimal case comes first.
  std::vector<Point> failing;
  std::vector<Point> passing;
};

/// The simplest rule that holds for every failing case and for no passing one. Nothing if no short
/// rule does.
std::optional<Rule> learn(const Evidence& evidence);

// The evidence says nothing of the gap between a bound and the nearest passing case.

/// Of a bound's feature, among the passing cases that meet the rest of the clause. The atom's own
/// constant if there is none, or if it is no bound.
int64_t nearest_passing_value(const Evidence& evidence, const Clause& clause, const Atom& atom);

/// With each bound at the roundest number of its gap: `L > 64` for `L > 71`, if 8 divides L.
Rule with_round_bounds(Rule rule, const Evidence& evidence);

}  // namespace sf::explain
