// Says when a shrunk case fails, by experiments around it. No I/O, no processes and no clock.
//
// Start at `RuleSearch::run` in explain.cpp: it runs cases near the minimum (trials.h), learns the
// simplest rule over dims that fits them (rule.h), and tries to refute it with the fresh cases that
// are least like those before (probes.h). operators.h is separate: it picks the operator to blame.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "fuzz/engine/node.h"

namespace sf::explain {

/// Runs the generator and the check, in this process or another.
class Executor {
 public:
  /// The last three fail in another way than the minimum does.
  enum class Outcome : uint8_t { passes, fails, discarded, other, crashes, hangs };

  virtual ~Executor() = default;
  // As `repair` and `generate` in engine/build.h, and `mutate` in engine/mutate.h.
  virtual std::optional<engine::Case> rebuild(const engine::Node& draft, int64_t max_elements) = 0;
  virtual std::optional<engine::Case> generate(uint64_t seed, int64_t index) = 0;
  virtual std::optional<engine::Case> mutate(const engine::Node& parent, uint64_t seed) = 0;
  virtual Outcome run(const engine::Case& item) = 0;
  /// The conditions on dims under which this case takes its path through the code, in the language
  /// of `when`. They become candidates for the rule.
  virtual std::vector<std::string> conditions(const engine::Case& /*item*/) { return {}; }
  /// Whether a limit that the user set has ended the search. Until then it changes nothing.
  virtual bool is_out_of_time() { return false; }
};

struct Budget {
  int64_t calls = 0;
  /// How many of them it costs when a case `crashes`.
  int64_t crash_cost = 1;
};

struct Explanation {
  /// In the language of `when`. Empty if none was right on every case.
  std::string rule;
  /// No dim matters: every case that was tried fails.
  bool always_fails = false;
  /// Some cases under the rule fail only with other values in their arrays.
  bool needs_values = false;
  /// Or only with other strides or offsets.
  bool needs_layouts = false;
  /// Some dims fail in another way, so not all that the rule leaves out need pass.
  bool has_other_failures = false;
  /// Cases made after the rule was, on both sides of it. It was right on all.
  int64_t fresh_cases = 0;
  int64_t calls = 0;
  /// Before any rule stood.
  bool ran_out_of_calls = false;
  bool ran_out_of_time = false;
  /// How the nearest passing case differs: "W=1", or "other values". Empty if none was met.
  std::string passes_with;
  /// Drafts of a few cases that should pass, in which to look for the same odd operators.
  std::vector<engine::Node> controls;
};

Explanation explain(const engine::Case& minimum, Executor& executor, const Budget& budget);

}  // namespace sf::explain
