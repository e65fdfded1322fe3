// Builds and runs single cases of one property, in a worker, for a supervisor.
#pragma once

#include <optional>
#include <string>

#include "fuzz/workers/pool.h"

namespace sf::runner {

enum class Shortage : uint8_t { none, time, memory };

/// To a request about a very large case. One that could not be built or run to its end is skipped.
struct CostedReply {
  Reply reply;
  Shortage shortage = Shortage::none;
  Seconds time{};
  /// The worker's peak, in bytes.
  int64_t memory = 0;
};

/// Every member throws GeneratorError if the generator throws, crashes or hangs on an ordinary
/// case.
class CaseRunner {
 public:
  CaseRunner(WorkerPool& pool, std::string property)
      : pool_(pool),
        settings_(pool.settings()),
        worker_(pool.solo()),
        property_(std::move(property)) {}

  WorkerPool& pool() const { return pool_; }
  const Settings& settings() const { return settings_; }
  const std::string& property() const { return property_; }

  /// Throws engine::CaseError for a stored case that does not fit.
  Reply build(BuildRequest request);
  Shown show(const engine::Node& tree);
  Inputs inputs(const engine::Node& tree) {
    return build({.tree = tree, .wants_inputs = true}).inputs;
  }

  Verdict run(const engine::Node& tree) { return run({.tree = tree}, settings_.timeout); }
  Verdict run(RunRequest request, Seconds timeout);

  /// `build` and `run` come to these for a very large case, whose timeout grows with its size.
  CostedReply build_very_large(BuildRequest request, Clock::time_point deadline);
  CostedReply run_very_large(RunRequest request, Seconds timeout, Clock::time_point deadline);

  /// With a full report, and through `unless_warming_up`.
  Verdict run_in_full(const engine::Node& tree);
  /// A timeout may be a lazy import, or other work that a process does once. So the case runs again
  /// with time for that, and then under the limit in the same worker, whose verdict stands. Other
  /// verdicts come back as they are.
  Verdict unless_warming_up(Verdict verdict, const engine::Node& tree);

  /// Only Python code can be traced, and only in a process that is then thrown away.
  bool can_trace_guards() const { return settings_.host != nullptr && !settings_.in_process; }
  /// The conditions on its dims under which a case takes its path, in the order in which the code
  /// met them. Each holds of this case. Nothing if it cannot be traced; then do not ask for others.
  std::optional<std::vector<engine::Expression>> guards(const engine::Case& item, Tracing tracing);

  /// The next case gets a fresh process.
  void stop_worker() { worker_.stop(); }

 private:
  CostedReply call_very_large(const Request& request, Seconds timeout, Clock::time_point deadline);

  WorkerPool& pool_;
  const Settings& settings_;
  Worker& worker_;
  std::string property_;
  /// A warm worker has hung, so more timeouts need no such proof.
  bool has_hung_ = false;
};

/// Throws the error that an answer carries, if any. A death while checking is a verdict, not one.
void throw_if_error(const Answer& answer);

}  // namespace sf::runner
