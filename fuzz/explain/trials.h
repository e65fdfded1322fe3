// The cases that have been tried, by their dims.
#pragma once

#include <deque>
#include <map>

#include "fuzz/engine/random.h"
#include "fuzz/explain/explain.h"
#include "fuzz/explain/features.h"

namespace sf::explain {

/// Dims fail if any values make them fail, so a case that passes is tried again with others.
class Trials {
 public:
  enum class Effort : uint8_t { usual, great };

  Trials(const engine::Case& minimum, Lab& lab);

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

  Lab& lab_;
  engine::Random random_{0};
  Evidence evidence_;
  std::map<Point, bool> outcomes_;
  std::deque<engine::Case> failing_;
  std::deque<engine::Case> passing_;
  bool needs_values_ = false;
  bool has_other_failures_ = false;
};

int64_t elements_of(const engine::Node& tree);

}  // namespace sf::explain
