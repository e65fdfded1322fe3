#include "fuzz/explain/rule.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>

#include "fuzz/engine/number.h"

namespace sf::explain {
namespace {

using engine::saturating_add;
using engine::saturating_multiply;

/// With Python's sign.
int64_t modulo(int64_t value, int64_t by) {
  if (by == 0 || by == -1) return 0;
  const int64_t rest = value % by;
  return rest != 0 && (rest < 0) != (by < 0) ? rest + by : rest;
}

int cost_of(const Feature& feature) {
  const auto dims = static_cast<int>(feature.dims.size());
  int cost = 20;
  switch (feature.form) {
    case Form::flag:
      return 14;
    case Form::product:
      cost += dims == 1 ? 0 : 5 * dims;
      break;
    case Form::sum:
      cost += 7 * dims;
      break;
    case Form::difference:
      cost += dims == 2 && feature.factor == 1 ? 2 : 14;
      break;
  }
  if (feature.divisor) return cost + 8 + (feature.form == Form::difference ? 8 : 0);
  if (feature.modulus == 0) return cost;
  const auto modulus = static_cast<uint64_t>(feature.modulus);
  return cost + (std::has_single_bit(modulus) ? 6 : 9) +
         (feature.form == Form::difference ? 10 : 0);
}

std::string joined(const Feature& feature, size_t from, std::string_view sign, Names names) {
  std::vector<std::string_view> words;
  for (size_t index = from; index < feature.dims.size(); ++index)
    words.emplace_back(names[feature.dims[index]]);
  return fmt::to_string(fmt::join(words, sign));
}

std::string to_string(const Feature& feature, Names names) {
  const char* sign = feature.form == Form::product ? " * " : " + ";
  std::string text = joined(feature, 0, feature.form == Form::difference ? " - " : sign, names);
  if (!feature.is_remainder()) return text;
  return fmt::format(fmt::runtime(feature.dims.size() > 1 ? "({}) % {}" : "{} % {}"), text,
                     feature.divisor ? names[*feature.divisor] : std::to_string(feature.modulus));
}

std::string to_string(const Atom& atom, Names names) {
  const Feature& feature = atom.feature;
  const std::string& first = names[feature.dims[0]];
  if (feature.form == Form::flag) return atom.holds_for(1) ? first : "not " + first;
  const bool has_two_sides = feature.form == Form::difference && !feature.is_remainder();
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
  if (!has_two_sides) return fmt::format("{} {} {}", to_string(feature, names), sign, constant);
  std::string right = joined(feature, 1, " * ", names);
  if (feature.factor != 1) right = fmt::format("{} * {}", feature.factor, right);
  if (constant != 0) right += fmt::format(" {} {}", constant > 0 ? '+' : '-', std::abs(constant));
  return fmt::format("{} {} {}", first, sign, right);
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

int64_t Feature::at(const Point& point) const {
  const auto join = form == Form::sum ? saturating_add : saturating_multiply;
  int64_t rest = form == Form::sum ? 0 : factor;
  for (size_t index = 1; index < dims.size(); ++index) rest = join(rest, point[dims[index]]);
  int64_t value = point[dims[0]];
  if (form == Form::difference) {
    value = saturating_add(value, saturating_multiply(rest, -1));
  } else if (form != Form::flag) {
    value = join(value, rest);
  }
  if (divisor) return modulo(value, point[*divisor]);
  return modulus == 0 ? value : modulo(value, modulus);
}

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

int Atom::cost() const {
  const int base = cost_of(feature);
  if (feature.form == Form::flag) return base + (holds_for(1) ? 0 : 1);
  if (feature.is_remainder()) {
    return base + (is_bound() ? 10 : 0) + (constant == 0 ? 0 : 2) +
           (relation == Relation::unequal ? 1 : 0);
  }
  const int by_relation = is_bound() ? 1 : relation == Relation::unequal ? 3 : 0;
  const bool compares_two = constant == 0 || (relation == Relation::at_least && constant == 1) ||
                            (relation == Relation::at_most && constant == -1);
  return base + by_relation + (feature.form == Form::difference && !compares_two ? 12 : 0);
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

std::string to_string(Rule rule, Names names) {
  const auto place = [](const Atom& atom) {
    const Feature& feature = atom.feature;
    return std::tuple(feature.form != Form::flag, feature.form != Form::difference, feature.dims[0],
                      feature.is_remainder(), atom.relation);
  };
  for (Clause& clause : rule) std::ranges::sort(clause, {}, place);
  std::ranges::stable_sort(rule, {}, [&](const Clause& clause) {
    return std::pair(clause.size(), clause.empty() ? 0 : clause.front().feature.dims[0]);
  });
  std::vector<std::string> alternatives;
  for (const Clause& clause : rule) {
    std::vector<std::string> atoms;
    for (const Atom& atom : clause) atoms.push_back(to_string(atom, names));
    const bool needs_brackets = rule.size() > 1 && atoms.size() > 1;
    alternatives.push_back(
        fmt::format(fmt::runtime(needs_brackets ? "({})" : "{}"), fmt::join(atoms, " and ")));
  }
  return fmt::to_string(fmt::join(alternatives, " or "));
}

int64_t nearest_passing_value(const Evidence& evidence, const Clause& clause, const Atom& atom) {
  std::optional<int64_t> nearest;
  for (const Point& point : evidence.passing) {
    if (!atom.is_bound() || !meets_all_but(clause, atom, point)) continue;
    const int64_t value = atom.feature.at(point);
    if (!nearest || (value > *nearest) == (atom.relation == Relation::at_least)) nearest = value;
  }
  return nearest.value_or(atom.constant);
}

Rule with_round_bounds(Rule rule, const Evidence& evidence) {
  for (Clause& clause : rule) {
    for (Atom& atom : clause) {
      const int64_t wall = nearest_passing_value(evidence, clause, atom);
      if (wall == atom.constant || std::min(wall, atom.constant) < 0 ||
          atom.feature.form == Form::difference)
        continue;
      const bool is_lower = atom.relation == Relation::at_least;
      atom.constant = is_lower ? roundest(wall, atom.constant - 1) + 1
                               : std::min(roundest(atom.constant, wall), wall - 1);
    }
  }
  return rule;
}

}  // namespace sf::explain
