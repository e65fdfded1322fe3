#include "fuzz/explain/learn.h"

#include <utility>

#include "fuzz/explain/alternative.h"
#include "fuzz/explain/cover.h"

namespace sf::explain {
namespace {

/// About five plain comparisons. A longer rule fits by chance, and would explain nothing.
constexpr int most_cost = 125;
/// No rule with `or` costs less than this.
constexpr int cost_of_two_clauses = 44;
constexpr int most_clauses = 3;

std::optional<Rule> cheapest_rule(const Table& table, const Set& failing, int limit, int clauses) {
  std::optional<Rule> best;
  if (const auto clause = cheapest_clause(table, failing, limit)) {
    best = Rule{*clause};
    limit = cost_of(*best);
  }
  if (clauses == 1 || limit <= cost_of_two_clauses) return best;
  bool is_likeliest = true;
  for (const Set& part : alternatives(table, failing)) {
    const std::optional<Clause> first = cheapest_clause(table, part, limit);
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
  return cheapest_rule(Table(evidence), Set(evidence.failing.size(), true), most_cost,
                       most_clauses);
}

}  // namespace sf::explain
