// The search for the simplest rule that fits the evidence.

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>
#include <utility>

#include "fuzz/explain/table.h"

namespace sf::explain {
namespace {

/// Finds the cheapest clause that holds for given failing cases and for no passing one, by branch
/// and bound: every passing case needs an atom that rules it out.
class Cover {
 public:
  Cover(const Table& table, const Set& failing) : passing_(table.evidence().passing.size()) {
    const std::vector<size_t> members = failing.members();
    for (const Table::Column& column : table.columns()) {
      for (const Atom& atom : Table::atoms_for(column, members)) {
        Set admits = where(atom, column.passing);
        if (admits.count() < passing_) options_.push_back({atom, atom.cost(), std::move(admits)});
      }
    }
    std::ranges::stable_sort(options_, {}, &Option::cost);
    std::set<Set> seen;
    std::erase_if(options_,
                  [&](const Option& option) { return !seen.insert(option.admits).second; });

    std::vector<size_t> admitted_by(passing_);
    for (const Option& option : options_) {
      for (const size_t index : option.admits.members()) ++admitted_by[index];
    }
    hardest_first_.resize(passing_);
    std::iota(hardest_first_.begin(), hardest_first_.end(), 0);
    std::ranges::stable_sort(hardest_first_, std::greater(),
                             [&](size_t index) { return admitted_by[index]; });
  }

  /// Nothing if there is none that costs less than `limit`.
  std::optional<Clause> cheapest(int limit) {
    // By rising limits, so that the steps are spent on the short clauses first.
    for (int ceiling = 50; !best_ && steps_left_ > 0 && limit_ < limit; ceiling += 20) {
      limit_ = std::min(ceiling, limit);
      extend(Set(passing_, true), 0);
    }
    return best_;
  }

 private:
  struct Option {
    Atom atom;
    int cost;
    Set admits;
  };

  void extend(const Set& admitted, int cost) {
    const auto hardest =
        std::ranges::find_if(hardest_first_, [&](size_t index) { return admitted.has(index); });
    if (hardest == hardest_first_.end()) {
      best_.emplace();
      for (const Option* option : chosen_) best_->push_back(option->atom);
      limit_ = cost;
      return;
    }
    for (const Option& option : options_) {
      if (cost + option.cost >= limit_) break;
      if (option.admits.has(*hardest)) continue;
      const bool is_last = cost + option.cost + options_.front().cost >= limit_;
      if (is_last && option.admits.meets(admitted)) continue;
      if (--steps_left_ <= 0) return;
      chosen_.push_back(&option);
      extend(admitted & option.admits, cost + option.cost);
      chosen_.pop_back();
    }
  }

  size_t passing_;
  std::vector<Option> options_;
  std::vector<size_t> hardest_first_;
  std::vector<const Option*> chosen_;
  std::optional<Clause> best_;
  int limit_ = 0;
  int64_t steps_left_ = 20000;
};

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
    if (column.feature->form != Form::flag && !column.feature->is_remainder()) {
      std::vector<int64_t> values = column.values_of(members);
      std::ranges::sort(values);
      const size_t ranks = column.feature->dims.size() == 1 ? 12 : 3;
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
      const int64_t value = atom.feature->at(point).value_or(atom.constant);
      if ((!wall || is_further(*wall, value)) && meets_all_but(clause, atom, point)) wall = value;
    }
    for (const Point& point : evidence.failing) {
      const int64_t value = atom.feature->at(point).value_or(atom.constant);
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

/// Splits off one alternative of a rule with `or`: large subsets of `failing`, each of which some
/// short clause tells from all passing cases. The likeliest comes first.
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

/// About six plain comparisons. A longer rule fits by chance, and would explain nothing.
constexpr int most_cost = 150;
/// No rule with `or` costs less than this.
constexpr int cost_of_two_clauses = 44;
constexpr int most_clauses = 3;

std::optional<Rule> cheapest_rule(const Table& table, const Set& failing, int limit, int clauses) {
  std::optional<Rule> best;
  if (const auto clause = Cover(table, failing).cheapest(limit)) {
    best = Rule{*clause};
    limit = cost_of(*best);
  }
  if (clauses == 1 || limit <= cost_of_two_clauses) return best;
  bool is_likeliest = true;
  for (const Set& part : alternatives(table, failing)) {
    const std::optional<Clause> first = Cover(table, part).cheapest(limit);
    if (!first) continue;
    const Set rest = failing.without(where(*first, table.evidence().failing));
    if (rest.count() == 0) continue;
    std::optional<Rule> rule = cheapest_rule(table, rest, limit - cost_of(*first),
                                             std::exchange(is_likeliest, false) ? clauses - 1 : 1);
    if (!rule) continue;
    rule->insert(rule->begin(), *first);
    if (cost_of(*rule) >= limit) continue;
    limit = cost_of(*rule);
    best = std::move(rule);
  }
  return best;
}

}  // namespace

std::optional<Rule> learn(const Evidence& evidence) {
  const Set all(evidence.failing.size(), true);
  // Formulas are many. A rule without them leaves only those that could beat it.
  constexpr int least_cost_of_formulas = 30;
  std::optional<Rule> plain =
      cheapest_rule(Table(evidence, least_cost_of_formulas), all, most_cost, most_clauses);
  const int limit = plain ? cost_of(*plain) : most_cost;
  if (limit <= least_cost_of_formulas) return plain;
  std::optional<Rule> shorter = cheapest_rule(Table(evidence, limit), all, limit, most_clauses);
  return shorter ? shorter : plain;
}

}  // namespace sf::explain
