#include "fuzz/explain/alternative.h"

#include <algorithm>
#include <cmath>
#include <set>

namespace sf::explain {
namespace {

using Relation = Atom::Relation;

constexpr size_t beam_width = 24;
constexpr size_t most_atoms = 3;
constexpr size_t most_alternatives = 3;

struct Partial {
  Clause clause;
  Set failing;
  Set passing;
  double score = 0;
};

/// Atoms that hold for the first of `failing`, and bounds at several ranks of the rest.
std::vector<Partial> single_atoms(const Table& table, const Set& failing) {
  const std::vector<size_t> members = failing.members();
  std::vector<Partial> all;
  for (const Table::Column& column : table.columns()) {
    std::vector<Atom> atoms = Table::atoms_for(column, {members.front()});
    if (column.feature.form != Feature::Form::flag && !column.feature.is_remainder()) {
      std::vector<int64_t> values;
      values.reserve(members.size());
      for (const size_t index : members) values.push_back(column.failing[index]);
      std::ranges::sort(values);
      const size_t ranks = column.feature.dims.size() == 1 ? 12 : 3;
      for (size_t rank = 1; rank < ranks; ++rank) {
        const int64_t value = values[rank * values.size() / ranks];
        atoms.insert(atoms.end(), {{column.feature, Relation::at_least, value},
                                   {column.feature, Relation::at_most, value}});
      }
    }
    for (const Atom& atom : atoms)
      all.push_back({{atom}, where(atom, column.failing) & failing, where(atom, column.passing)});
  }
  return all;
}

/// Moves each bound out to the furthest failing case that it can reach without a passing one.
Clause loosened(Clause clause, const Evidence& evidence) {
  for (Atom& atom : clause) {
    if (!atom.is_bound()) continue;

    const auto is_further = [&](int64_t one, int64_t other) {
      return atom.relation == Relation::at_least ? one < other : one > other;
    };
    std::optional<int64_t> wall;
    for (const Point& point : evidence.passing) {
      const int64_t value = atom.feature.at(point);
      if ((!wall || is_further(*wall, value)) && meets_all_but(clause, atom, point)) wall = value;
    }
    for (const Point& point : evidence.failing) {
      const int64_t value = atom.feature.at(point);
      if (is_further(value, atom.constant) && (!wall || is_further(*wall, value)) &&
          meets_all_but(clause, atom, point))
        atom.constant = value;
    }
  }
  return clause;
}

void keep_best(std::vector<Partial>& partials, size_t count) {
  std::ranges::stable_sort(partials, std::greater(), &Partial::score);
  std::set<std::pair<Set, Set>> seen;
  std::erase_if(partials, [&](const Partial& partial) {
    return seen.size() == count || !seen.emplace(partial.failing, partial.passing).second;
  });
}

}  // namespace

std::vector<Set> alternatives(const Table& table, const Set& failing) {
  const Evidence& evidence = table.evidence();
  const std::vector<Partial> atoms = single_atoms(table, failing);
  const auto all_failing = static_cast<double>(failing.count());
  const auto all_passing = static_cast<double>(evidence.passing.size());
  // The information that a clause gives about its failing cases, for its cost.
  const auto score = [&](size_t fails, size_t passes, int cost) {
    const auto hits = static_cast<double>(fails);
    const double precision = hits / (hits + static_cast<double>(passes));
    return hits * std::log(precision * (all_failing + all_passing) / all_failing) / (40 + cost);
  };
  std::vector<Partial> beam = {{{}, failing, Set(evidence.passing.size(), true)}};
  std::vector<Partial> finished;
  for (size_t length = 0; length < most_atoms; ++length) {
    std::vector<Partial> next;
    double least_score = 0;
    for (const Partial& partial : beam) {
      for (const Partial& atom : atoms) {
        const size_t fails = partial.failing.count_with(atom.failing);
        const int cost = cost_of(partial.clause) + atom.clause[0].cost();
        if (fails == 0 || score(fails, 0, cost) <= least_score) continue;
        const size_t passes = partial.passing.count_with(atom.passing);
        if (passes > 0 && score(fails, passes, cost) <= least_score) continue;
        Partial longer{partial.clause, partial.failing & atom.failing,
                       partial.passing & atom.passing, score(fails, passes, cost)};
        longer.clause.push_back(atom.clause[0]);
        (passes == 0 ? finished : next).push_back(std::move(longer));
      }
      keep_best(next, beam_width);
      keep_best(finished, beam_width);
      if (next.size() == beam_width) least_score = next.back().score / 2;
    }
    beam = std::move(next);
  }
  for (Partial& partial : finished) {
    partial.failing = where(loosened(partial.clause, evidence), evidence.failing) & failing;
    partial.score = score(partial.failing.count(), 0, cost_of(partial.clause));
  }
  keep_best(finished, most_alternatives);
  std::vector<Set> subsets;
  subsets.reserve(finished.size());
  for (const Partial& partial : finished) subsets.push_back(partial.failing);
  return subsets;
}

}  // namespace sf::explain
