#include "fuzz/explain/explain.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "fuzz/explain/trials.h"

namespace sf::explain {
namespace {

using engine::Case;

constexpr int64_t fresh_cases_a_side = 250;
/// What is enough if time runs out, or if the generator makes few cases on one side.
constexpr int64_t fewest_a_side = 25;
constexpr int most_rounds = 40;

/// Guesses a rule, and tries to refute it, until one stands.
class RuleSearch {
 public:
  RuleSearch(const Case& minimum, Executor& executor)
      : executor_(executor), trials_(minimum, executor), probes_(trials_, executor) {}

  Explanation run() {
    explore();
    confirm_nearest_pass();
    Explanation explanation = conclude();
    explanation.passes_with = nearest_pass();
    return explanation;
  }

 private:
  enum class Verdict : uint8_t { stands, refuted, unknown };

  const Evidence& evidence() const { return trials_.evidence(); }

  void try_if_new(const std::optional<Case>& item) {
    const std::optional<Point> point = item ? trials_.point_of(*item) : std::nullopt;
    if (item && point && !trials_.known(*point)) trials_.test(*item);
  }

  void scan(const Case& base, double until) {
    for (const engine::Node& draft : probes_.scan(base)) {
      if (executor_.time_spent() < until) try_if_new(probes_.build(draft));
    }
  }

  void explore() {
    constexpr int random_probes = 500;
    scan(trials_.failing().front(), 0.15);
    for (const engine::Node& draft : grown_together(trials_.failing().front().tree)) {
      if (executor_.time_spent() < 0.22) try_if_new(probes_.build(draft));
    }
    // From a case that passes, another way to fail may lie along one dim.
    if (!trials_.passing().empty()) scan(Case(trials_.passing().front()), 0.3);
    for (int count = 0; count < random_probes && executor_.time_spent() < 0.4; ++count)
      try_if_new(probes_.any());
  }

  /// Small cases say little of large ones, and "at every size" speaks of both.
  Verdict challenge_with_large_cases() {
    constexpr int64_t most_elements = 1 << 20;
    for (const engine::Node& draft : grown_together(trials_.failing().front().tree)) {
      if (!evidence().passing.empty()) break;
      try_if_new(executor_.rebuild(draft, most_elements));
      if (executor_.time_spent() >= 1) return Verdict::unknown;
    }
    if (!evidence().passing.empty()) return Verdict::refuted;
    return trials_.has_other_failures() ? Verdict::unknown : Verdict::stands;
  }

  bool fits(const Rule& rule) const {
    const auto is_inside = [&](const Point& point) { return holds(rule, point); };
    return std::ranges::all_of(evidence().failing, is_inside) &&
           std::ranges::none_of(evidence().passing, is_inside);
  }

  /// Counts in `sides` the fresh cases outside the rule and inside.
  Verdict challenge(const Rule& rule, std::array<int64_t, 2>& sides) {
    for (const engine::Node& draft : probes_.near_misses(rule)) try_if_new(probes_.build(draft));
    if (!fits(rule)) return Verdict::refuted;
    const bool has_outside = !rule.front().empty();
    // Some more after the first, so that the next guess has more to go on.
    constexpr int enough_refutations = 6;
    int refutations = 0;
    for (int64_t draws = 0; draws < 24 * fresh_cases_a_side && refutations < enough_refutations &&
                            executor_.time_spent() < 1;
         ++draws) {
      if (sides[1] == fresh_cases_a_side && (!has_outside || sides[0] == fresh_cases_a_side)) break;
      const std::optional<Case> item = probes_.any();
      const std::optional<Point> point = item ? trials_.point_of(*item) : std::nullopt;
      if (!item || !point) continue;
      const bool is_inside = holds(rule, *point);
      int64_t& count = sides.at(is_inside ? 1 : 0);
      // New dims tell more, but a small space soon has none left.
      const std::optional<bool> known = trials_.known(*point);
      if (count == fresh_cases_a_side ||
          (known && draws < 4 * fresh_cases_a_side && draws % 8 != 0))
        continue;
      const std::optional<bool> fails =
          trials_.test(*item, is_inside ? Trials::Effort::great : Trials::Effort::usual);
      if (!fails) continue;
      // These very dims have failed, so what decides is something that no dim shows.
      if (!*fails && known == true) return Verdict::unknown;
      *fails == is_inside ? ++count : ++refutations;
    }
    if (refutations > 0) return Verdict::refuted;
    return sides[1] >= fewest_a_side && (!has_outside || sides[0] >= fewest_a_side)
               ? Verdict::stands
               : Verdict::unknown;
  }

  /// A pass may be down to unlucky values, and would then bend the rule around itself.
  bool clear_unlucky_passes(const std::optional<Rule>& rule) {
    constexpr size_t most_retests = 24;
    if (!rule) return trials_.retest([](const Point&) { return true; }, 4 * most_retests);
    bool has_cleared = false;
    for (const Clause& clause : *rule) {
      for (const Atom& atom : clause) {
        const auto rests_on_atom = [&](const Point& point) {
          return meets_all_but(clause, atom, point) &&
                 (!atom.is_bound() || std::abs(static_cast<double>(atom.feature.at(point)) -
                                               static_cast<double>(atom.constant)) <= 2);
        };
        has_cleared |= trials_.retest(rests_on_atom, most_retests / 6);
      }
    }
    return has_cleared;
  }

  Explanation conclude() {
    for (int round = 0; round < most_rounds && executor_.time_spent() < 1; ++round) {
      const std::optional<Rule> rule = evidence().passing.empty() ? Rule{{}} : learn(evidence());
      if (clear_unlucky_passes(rule)) continue;
      if (!rule) break;
      std::array<int64_t, 2> sides{};
      Verdict verdict = rule->front().empty() ? challenge_with_large_cases() : Verdict::stands;
      if (verdict == Verdict::stands) verdict = challenge(*rule, sides);
      if (verdict == Verdict::unknown) break;
      if (verdict == Verdict::refuted) continue;
      return {.rule = to_string(with_round_bounds(*rule, evidence()), evidence().names),
              .always_fails = rule->front().empty(),
              .needs_values = trials_.needs_values(),
              .fresh_cases = sides[0] + sides[1]};
    }
    return {.ran_out_of_time = executor_.time_spent() >= 1};
  }

  /// Null if no case has passed.
  const Point* nearest_passing() const {
    const Point& minimum = evidence().failing.front();
    const auto distance = [&](const Point& point) {
      double sum = 0;
      for (size_t dim = 0; dim < point.size(); ++dim) {
        const double step = static_cast<double>(point[dim]) - static_cast<double>(minimum[dim]);
        if (step != 0) sum += 2 + std::log(std::abs(step)) + (step > 0 ? 0.5 : 0);
      }
      return sum;
    };
    const auto nearest = std::ranges::min_element(evidence().passing, {}, distance);
    return nearest == evidence().passing.end() ? nullptr : &*nearest;
  }

  /// It may have passed for its values, and not for its dims.
  void confirm_nearest_pass() {
    constexpr int most_tries = 8;
    for (int tries = 0; tries < most_tries && nearest_passing() != nullptr; ++tries) {
      if (!trials_.retest(
              [nearest = *nearest_passing()](const Point& point) { return point == nearest; }, 1))
        return;
    }
    only_values_pass_ = nearest_passing() != nullptr;
  }

  std::string nearest_pass() const {
    constexpr size_t most_named = 4;
    const Point& minimum = evidence().failing.front();
    const Point* nearest = nearest_passing();
    if (only_values_pass_ || nearest == nullptr)
      return only_values_pass_ || trials_.needs_values() ? "other values" : "";
    std::vector<std::string> changes;
    for (size_t dim = 0; dim < minimum.size() && changes.size() < most_named; ++dim) {
      if ((*nearest)[dim] != minimum[dim])
        changes.push_back(fmt::format("{}={}", evidence().names[dim], (*nearest)[dim]));
    }
    return fmt::to_string(fmt::join(changes, ", "));
  }

  Executor& executor_;
  Trials trials_;
  Probes probes_;
  bool only_values_pass_ = false;
};

}  // namespace

Explanation explain(const Case& minimum, Executor& executor) {
  return RuleSearch(minimum, executor).run();
}

}  // namespace sf::explain
