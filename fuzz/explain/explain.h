// Says when a shrunk case fails, by experiments around it. No I/O and no processes.
//
// Start at `RuleSearch::run` in explain.cpp: it runs cases near the minimum (trials.h), learns the
// simplest rule over dims that fits them (rule.h), and tries to refute it with fresh cases.
// operators.h is separate: it picks the operator to blame from the log of one case.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "fuzz/engine/node.h"

namespace sf::explain {

/// Runs the generator and the check, in this process or another.
class Executor {
 public:
  enum class Outcome : uint8_t { passes, fails, discarded, other };

  virtual ~Executor() = default;
  // As `repair` and `generate` in engine/build.h, and `mutate` in engine/mutate.h.
  virtual std::optional<engine::Case> rebuild(const engine::Node& draft, int64_t max_elements) = 0;
  virtual std::optional<engine::Case> generate(uint64_t seed, int64_t index) = 0;
  virtual std::optional<engine::Case> mutate(const engine::Node& parent, uint64_t seed) = 0;
  /// A case that fails in another way, or does not end in time, is `other`.
  virtual Outcome run(const engine::Case& item) = 0;
  /// The share of its time that has gone; 1 or more once all has.
  virtual double time_spent() = 0;
};

struct Explanation {
  /// In the language of `when`. Empty if none was right on every case.
  std::string rule;
  /// No dim matters: every case that was tried fails.
  bool always_fails = false;
  /// Some cases under the rule fail only with other values in their arrays.
  bool needs_values = false;
  /// Cases made after the rule was, on both sides of it. It was right on all.
  int64_t fresh_cases = 0;
  /// Before any rule stood.
  bool ran_out_of_time = false;
  /// How the nearest passing case differs: "W=1", or "other values". Empty if none was met.
  std::string passes_with;
};

Explanation explain(const engine::Case& minimum, Executor& executor);

}  // namespace sf::explain
