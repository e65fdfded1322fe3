// The experiments: the cases that have been tried, by their dims, and those to try next.
#pragma once

#include <deque>
#include <map>

#include "fuzz/engine/random.h"
#include "fuzz/explain/explain.h"
#include "fuzz/explain/rule.h"

namespace sf::explain {

/// Dims fail if any values make them fail, so a case that passes is tried again with others.
class Trials {
 public:
  enum class Effort : uint8_t { usual, great };

  Trials(const engine::Case& minimum, Executor& executor);

  const Evidence& evidence() const { return evidence_; }
  /// Nothing for a case that lacks a dim of the minimum.
  std::optional<Point> point_of(const engine::Case& item) const;
  /// Whether it is known to fail; nothing if it has not been tried.
  std::optional<bool> known(const Point& point) const;

  /// Whether it fails; nothing if it tells nothing.
  std::optional<bool> test(const engine::Case& item, Effort effort = Effort::usual);
  /// Tries again, harder, the passing cases for which `suspect` holds. True if one then fails.
  bool retest(const std::function<bool(const Point&)>& suspect, size_t most);

  /// In the order of the evidence.
  const std::deque<engine::Case>& failing() const { return failing_; }
  const std::deque<engine::Case>& passing() const { return passing_; }
  /// Whether the minimum passes with ordinary values, or another case did and yet could fail.
  bool needs_values() const { return needs_values_; }
  /// Whether some dims failed only in another way, or did not end in time.
  bool has_other_failures() const { return has_other_failures_; }

 private:
  std::optional<engine::Case> refilled(const engine::Case& item, int attempt);
  void record(const engine::Case& item, const Point& point, bool fails);

  Executor& executor_;
  engine::Random random_{0};
  Evidence evidence_;
  std::map<Point, bool> outcomes_;
  std::deque<engine::Case> failing_;
  std::deque<engine::Case> passing_;
  bool needs_values_ = false;
  bool has_other_failures_ = false;
};

/// The cases that are worth trying next.
class Probes {
 public:
  Probes(const Trials& trials, Executor& executor);

  /// Drafts of `base` with one dim changed, the nearest first: every small value, and the edges up
  /// to its bound.
  std::vector<engine::Node> scan(const engine::Case& base) const;
  /// A random case, or one near a case that has been tried.
  std::optional<engine::Case> any();
  /// Drafts that have not been tried, and miss just one atom of `rule`, as narrowly as can be.
  std::vector<engine::Node> near_misses(const Rule& rule);

  std::optional<engine::Case> build(const engine::Node& draft) const;

 private:
  int64_t other_value(int64_t value, int64_t another, const engine::Range& range);
  void edit(engine::Node& tree);
  /// By name, the draws that set a dim directly.
  std::vector<std::pair<size_t, size_t>> settable_dims(const engine::Node& tree) const;
  std::optional<engine::Node> near_miss(const Rule& rule, const Clause& clause, const Atom& atom,
                                        int64_t aim);

  const Trials& trials_;
  Executor& executor_;
  engine::Random random_{1};
  int64_t usual_elements_;
  int64_t most_elements_;
};

/// Drafts of `tree` with two or three neighbouring sizes, or all, at one value. The smallest values
/// come first. A network may pass only once H and W are both large, which no change of one dim
/// reaches, and few random cases do.
std::vector<engine::Node> grown_together(const engine::Node& tree);

}  // namespace sf::explain
