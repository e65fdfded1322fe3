#include "fuzz/explain/explain.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "fuzz/explain/nearest.h"
#include "fuzz/explain/probes.h"

namespace sf::explain {
namespace {

using engine::Case;

/// Guesses a rule, and tries to refute it, until one stands.
class RuleSearch {
 public:
  RuleSearch(const Case& minimum, Executor& executor, const Budget& budget)
      : executor_(executor),
        budget_(budget),
        trials_(minimum, executor, budget),
        setter_(trials_, executor),
        probes_(trials_, setter_, executor) {}

  Explanation run() {
    Explanation explanation;
    if (!evidence().names.empty()) {
      // Without a rule, the nearest pass takes calls of its own.
      trials_.reserve(budget_.calls / 16);
      explore();
      explanation = conclude();
      trials_.reserve(0);
      if (explanation.fresh_cases == 0)
        nearest_ = nearest_pass(trials_, setter_, executor_, std::nullopt);
    }
    explanation.needs_values = trials_.needs_values();
    explanation.needs_layouts = trials_.needs_layouts();
    explanation.has_other_failures = !evidence().failing_otherwise.empty();
    explanation.calls = trials_.calls();
    explanation.passes_with = passes_with();
    explanation.controls = controls_of(trials_, nearest_);
    return explanation;
  }

 private:
  enum class Verdict : uint8_t { stands, refuted, unknown };

  const Evidence& evidence() const { return trials_.evidence(); }

  void try_if_new(const std::optional<Case>& item) {
    const std::optional<Point> point = item ? trials_.point_of(*item) : std::nullopt;
    if (item && point && trials_.is_new(*point)) trials_.test(*item);
  }

  void explore() {
    trials_.ask_conditions(trials_.minimum().item);
    for (const Case& item : probes_.around_minimum()) {
      if (trials_.calls() < budget_.calls / 5) try_if_new(item);
    }
  }

  /// Small cases say little of large ones, and "at every size" speaks of both.
  Verdict challenge_with_large_cases() {
    for (const engine::Node& draft : grown_together(trials_.minimum().item.tree)) {
      if (trials_.must_stop()) return Verdict::unknown;
      try_if_new(executor_.rebuild(draft, std::min(most_elements_tried, trials_.most_elements())));
      if (!evidence().passing.empty()) return Verdict::refuted;
    }
    return Verdict::stands;
  }

  /// Bisects between each bound and the nearest pass. Whether that took a case.
  bool close_gaps(Rule rule) {
    const int64_t calls_before = trials_.calls();
    for (Clause& clause : rule) {
      for (Atom& bound : clause) {
        while (bound.is_bound()) {
          const std::optional<Case> item =
              probes_.in_gap(rule, clause, bound, nearest_passing_value(evidence(), clause, bound));
          const std::optional<Point> point = item ? trials_.point_of(*item) : std::nullopt;
          if (!item || !point) break;
          const std::optional<bool> fails = trials_.test(*item);
          if (!fails && std::ranges::count(evidence().failing_otherwise, *point) == 0) break;
          if (fails == true) bound.constant = bound.feature->at(*point).value_or(bound.constant);
        }
      }
    }
    return trials_.calls() > calls_before;
  }

  void try_recurrences(const Rule& rule) {
    for (const Clause& clause : rule) {
      for (const Atom& atom : clause) {
        for (const Case& item : probes_.recurrences(clause, atom)) try_if_new(item);
      }
    }
  }

  /// A pass may be down to unlucky values, and would then bend the rule around itself.
  bool clear_unlucky_passes(const Rule& rule) {
    const size_t each = trials_.is_frugal() ? 1 : 3;
    bool has_cleared = false;
    for (const Clause& clause : rule) {
      for (const Atom& atom : clause) {
        std::vector<Point> suspects = evidence().passing;
        std::erase_if(suspects, [&](const Point& it) { return !meets_all_but(clause, atom, it); });
        std::ranges::stable_sort(suspects, {}, [&](const Point& point) {
          const auto value = static_cast<double>(atom.feature->at(point).value_or(0));
          return atom.is_bound() ? std::abs(value - static_cast<double>(atom.constant)) : 0;
        });
        suspects.resize(std::min(suspects.size(), each));
        has_cleared |= trials_.retest(suspects);
      }
    }
    return has_cleared;
  }

  /// Runs fresh cases from each region in turn, until the rule has been right on `wanted` in all.
  Verdict challenge(std::vector<Region>& regions, int64_t wanted) {
    // Old dims with other draws show whether something that no dim shows decides.
    const int most_repeats = trials_.is_frugal() ? 2 : 8;
    // Some more after the first mistake, so that the next guess has more to go on.
    std::optional<size_t> left_after_mistake;
    for (bool has_more = true; std::exchange(has_more, false);) {
      for (Region& region : regions) {
        if (!left_after_mistake && sides_[0] + sides_[1] >= wanted) return Verdict::stands;
        if (left_after_mistake && (*left_after_mistake)-- == 0) return Verdict::refuted;
        if (region.repeats >= most_repeats) continue;
        has_more = true;
        std::optional<Case> item = region.repeats == 0 ? probes_.fresh_in(region) : std::nullopt;
        if (!item) {
          ++region.repeats;
          item = probes_.any_in(region);
        }
        const std::optional<Point> point = item ? trials_.point_of(*item) : std::nullopt;
        if (trials_.must_stop()) return left_after_mistake ? Verdict::refuted : Verdict::stands;
        if (!item || !point) continue;
        const bool has_failed = trials_.known(*point) == true;
        const std::optional<bool> fails =
            trials_.test(*item, region.should_fail ? Trials::Effort::great : Trials::Effort::usual);
        if (fails == false && has_failed) return Verdict::unknown;
        if (fails == region.should_fail) {
          ++sides_.at(region.should_fail ? 1 : 0);
        } else if (fails && !left_after_mistake) {
          trials_.ask_conditions(*item);
          left_after_mistake = 1 + (trials_.tried().size() / 12);
        }
      }
    }
    return left_after_mistake ? Verdict::refuted : Verdict::stands;
  }

  /// A longer rule has more ways to be wrong.
  int64_t fresh_cases_for(const Rule& rule) const {
    int64_t parts = 1;
    for (const Clause& clause : rule) parts += std::ssize(clause);
    const int64_t each = std::clamp<int64_t>(budget_.calls / 40, 100, 250);
    return std::min(each * parts, std::max(budget_.calls * 3 / 5, 8 * parts));
  }

  /// The cheap ways to refute it come first.
  Verdict judge(const Rule& rule) {
    const bool says_always = rule.front().empty();
    const int64_t wanted = fresh_cases_for(rule);
    std::vector<Region> regions = regions_of(rule);
    sides_ = {};
    Verdict verdict = challenge(regions, std::min(wanted / 2, 6 * std::ssize(regions)));
    if (verdict == Verdict::stands && says_always) verdict = challenge_with_large_cases();
    if (verdict != Verdict::stands) return verdict;
    try_recurrences(rule);
    if (!fits(rule, evidence()) || close_gaps(rule) || clear_unlucky_passes(rule))
      return Verdict::refuted;
    nearest_ = nearest_pass(trials_, setter_, executor_, rule);
    if (trials_.must_stop()) return Verdict::unknown;
    if (!fits(rule, evidence())) return Verdict::refuted;
    verdict = challenge(regions, wanted);
    if (verdict != Verdict::stands) return verdict;
    if (!fits(rule, evidence())) return Verdict::refuted;
    // Fewer will do where there are no more dims to try, or where the end was near.
    const bool was_cut_short = trials_.must_stop() && 5 * (sides_[0] + sides_[1]) < 2 * wanted;
    const bool has_both_sides =
        sides_[1] > 1 && (says_always ? evidence().failing_otherwise.empty() : sides_[0] > 1);
    return has_both_sides && !was_cut_short ? Verdict::stands : Verdict::unknown;
  }

  /// Where no rule fits. A rule for the passes that were tried hard shows which others to doubt.
  bool clear_doubtful_passes() {
    constexpr size_t most_retests = 24;
    std::vector<Point> doubtful = evidence().passing;
    std::erase_if(doubtful, [&](const Point& point) { return trials_.is_firm(point); });
    if (doubtful.empty()) return false;
    Evidence firm = evidence();
    std::erase_if(firm.passing, [&](const Point& point) { return !trials_.is_firm(point); });
    if (const std::optional<Rule> rule = firm.passing.empty() ? std::nullopt : learn(firm))
      std::ranges::stable_partition(doubtful, [&](const Point& it) { return holds(*rule, it); });
    doubtful.resize(std::min(doubtful.size(), most_retests));
    return trials_.retest(doubtful);
  }

  /// The learner may miss a long rule, and find it with other evidence.
  void look_further(const Rule& refuted) {
    const size_t wanted = trials_.tried().size() / 4;
    std::vector<Region> regions = regions_of(refuted);
    for (size_t count = 0; count < wanted && !trials_.must_stop(); ++count)
      try_if_new(probes_.fresh_in(regions[count % regions.size()]));
  }

  Explanation conclude() {
    constexpr int most_rounds = 60;
    int second_looks = 2;
    Rule latest{{}};
    for (int round = 0; round < most_rounds && !trials_.must_stop(); ++round) {
      const std::optional<Rule> rule = evidence().passing.empty() ? Rule{{}} : learn(evidence());
      if (!rule) {
        if (clear_doubtful_passes()) continue;
        if (second_looks-- == 0) break;
        look_further(latest);
        continue;
      }
      latest = *rule;
      const Verdict verdict = judge(*rule);
      if (verdict == Verdict::unknown) break;
      if (verdict == Verdict::refuted) continue;
      return {.rule = to_string(with_round_bounds(*rule, evidence())),
              .always_fails = rule->front().empty(),
              .fresh_cases = sides_[0] + sides_[1]};
    }
    const bool is_out_of_time = executor_.is_out_of_time();
    return {.ran_out_of_calls = trials_.must_stop() && !is_out_of_time,
            .ran_out_of_time = is_out_of_time};
  }

  std::string passes_with() const {
    if (const std::optional<Point> point = nearest_ ? trials_.point_of(*nearest_) : std::nullopt)
      return differences_of(*point, evidence());
    if (trials_.needs_values()) return "other values";
    return trials_.needs_layouts() ? "another layout" : "";
  }

  Executor& executor_;
  Budget budget_;
  Trials trials_;
  DimSetter setter_;
  Probes probes_;
  /// The fresh cases outside the latest rule, and inside it.
  std::array<int64_t, 2> sides_{};
  std::optional<Case> nearest_;
};

}  // namespace

Explanation explain(const Case& minimum, Executor& executor, const Budget& budget) {
  return RuleSearch(minimum, executor, budget).run();
}

}  // namespace sf::explain
