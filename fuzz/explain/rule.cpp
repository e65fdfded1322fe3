#include "fuzz/explain/rule.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>

namespace sf::explain {
namespace {

std::string to_string(const Atom& atom) {
  const Feature& feature = *atom.feature;
  if (feature.form == Form::flag) return atom.holds_for(1) ? feature.left : feature.negation;
  const bool has_two_sides = feature.form == Form::difference;
  std::string_view sign = atom.relation == Relation::equal ? "==" : "!=";
  int64_t constant = atom.constant;
  if (atom.relation == Relation::at_least) {
    const bool is_strict = !has_two_sides || constant != 0;
    sign = is_strict ? ">" : ">=";
    constant -= is_strict ? 1 : 0;
  } else if (atom.relation == Relation::at_most) {
    // The round one of the two ways to say it.
    const bool is_strict = has_two_sides ? constant != 0 : constant % 2 != 0;
    sign = is_strict ? "<" : "<=";
    constant += is_strict ? 1 : 0;
  }
  if (!has_two_sides) return fmt::format("{} {} {}", feature.left, sign, constant);
  std::string right = feature.right;
  if (constant != 0) right += fmt::format(" {} {}", constant > 0 ? '+' : '-', std::abs(constant));
  return fmt::format("{} {} {}", feature.left, sign, right);
}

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

bool Atom::holds_for(int64_t value) const {
  switch (relation) {
    case Relation::equal:
      return value == constant;
    case Relation::unequal:
      return value != constant;
    case Relation::at_least:
      return value >= constant;
    case Relation::at_most:
      break;
  }
  return value <= constant;
}

bool Atom::holds(const Point& point) const {
  const std::optional<int64_t> value = feature->at(point);
  return value && holds_for(*value);
}

int Atom::cost() const {
  const int base = feature->cost;
  if (feature->form == Form::flag) return base + (holds_for(1) ? 0 : 1);
  if (feature->is_remainder()) {
    // `a % b > 16` must not pass for a short way to say `a < b and a > 16`.
    const int of_bound = feature->dims.size() == 1 ? 10 : 18;
    const int of_constant = feature->form == Form::remainder ? 2 : 8;
    return base + (is_bound() ? of_bound : 0) + (constant == 0 ? 0 : of_constant) +
           (relation == Relation::unequal ? 1 : 0);
  }
  // Plain comparisons say "all" and "any" better, so only "two or more" is cheap.
  if (feature->form == Form::count && holds_for(1) == holds_for(2))
    return 22 * static_cast<int>(feature->dims.size());
  const int by_relation = is_bound() ? 1 : relation == Relation::unequal ? 3 : 0;
  const bool compares_two = constant == 0 || (relation == Relation::at_least && constant == 1) ||
                            (relation == Relation::at_most && constant == -1);
  return base + by_relation + (feature->form == Form::difference && !compares_two ? 12 : 0);
}

bool holds(const Clause& clause, const Point& point) {
  return std::ranges::all_of(clause, [&](const Atom& atom) { return atom.holds(point); });
}

bool holds(const Rule& rule, const Point& point) {
  return std::ranges::any_of(rule, [&](const Clause& clause) { return holds(clause, point); });
}

bool meets_all_but(const Clause& clause, const Atom& atom, const Point& point) {
  return std::ranges::all_of(
      clause, [&](const Atom& other) { return &other == &atom || other.holds(point); });
}

int cost_of(const Clause& clause) {
  int cost = 0;
  for (const Atom& atom : clause) cost += atom.cost();
  return cost;
}

int cost_of(const Rule& rule) {
  constexpr int cost_of_or = 4;
  int cost = -cost_of_or;
  for (const Clause& clause : rule) cost += cost_of(clause) + cost_of_or;
  return cost;
}

bool fits(const Rule& rule, const Evidence& evidence) {
  for (const Clause& clause : rule) {
    for (const Atom& atom : clause) {
      const Feature& feature = *atom.feature;
      const size_t dim = feature.dims[0];
      if (feature.form == Form::flag && feature.left == evidence.names[dim] &&
          !is_flag(evidence, dim))
        return false;
    }
  }
  const auto is_inside = [&](const Point& point) { return holds(rule, point); };
  return std::ranges::all_of(evidence.failing, is_inside) &&
         std::ranges::none_of(evidence.passing, is_inside);
}

std::string to_string(Rule rule) {
  const auto place = [](const Atom& atom) {
    const Feature& feature = *atom.feature;
    return std::tuple(feature.form != Form::flag, feature.form != Form::difference, feature.dims[0],
                      feature.is_remainder(), atom.relation);
  };
  for (Clause& clause : rule) std::ranges::sort(clause, {}, place);
  std::ranges::stable_sort(rule, {}, [&](const Clause& clause) {
    return std::pair(clause.size(), clause.empty() ? 0 : clause.front().feature->dims[0]);
  });
  std::vector<std::string> alternatives;
  for (const Clause& clause : rule) {
    std::vector<std::string> atoms;
    for (const Atom& atom : clause) atoms.push_back(to_string(atom));
    const bool needs_brackets = rule.size() > 1 && atoms.size() > 1;
    alternatives.push_back(
        fmt::format(fmt::runtime(needs_brackets ? "({})" : "{}"), fmt::join(atoms, " and ")));
  }
  return fmt::to_string(fmt::join(alternatives, " or "));
}

int64_t nearest_passing_value(const Evidence& evidence, const Clause& clause, const Atom& atom) {
  std::optional<int64_t> nearest;
  for (const auto* points : {&evidence.passing, &evidence.failing_otherwise}) {
    for (const Point& point : *points) {
      if (!atom.is_bound() || atom.holds(point) || !meets_all_but(clause, atom, point)) continue;
      const int64_t value = atom.feature->at(point).value_or(atom.constant);
      if (!nearest || (value > *nearest) == (atom.relation == Relation::at_least)) nearest = value;
    }
  }
  return nearest.value_or(atom.constant);
}

Rule with_round_bounds(Rule rule, const Evidence& evidence) {
  for (Clause& clause : rule) {
    for (Atom& atom : clause) {
      const int64_t wall = nearest_passing_value(evidence, clause, atom);
      if (wall == atom.constant || std::min(wall, atom.constant) < 0 ||
          atom.feature->form == Form::difference)
        continue;
      const bool is_lower = atom.relation == Relation::at_least;
      // As an index overflows from 65,536 on.
      const auto is_power = [](int64_t it) {
        return std::has_single_bit(static_cast<uint64_t>(it));
      };
      if (is_lower && is_power(atom.constant) && 2 * (atom.constant - wall) < wall) continue;
      atom.constant = is_lower ? roundest(wall, atom.constant - 1) + 1
                               : std::min(roundest(atom.constant, wall), wall - 1);
    }
  }
  return rule;
}

}  // namespace sf::explain
