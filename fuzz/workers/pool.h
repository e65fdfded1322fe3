// The processes in which cases run. The supervisor never runs a generator or a target, so that a
// crash or a hang is a finding like any other. Start reading here, then worker.h (watching one) and
// worker_starter.h (starting one). protocol.h has what a worker is asked, request_handler.h how it
// answers, and case_runner.h runs single cases for the supervisor.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "fuzz/workers/worker.h"

namespace sf::runner {

class WorkerPool {
 public:
  /// Spares repay their start only where failures are shrunk. The properties must outlive it.
  WorkerPool(Properties properties, Settings settings, bool keeps_spares = false);

  Properties properties() const { return starter_.properties(); }
  const Settings& settings() const { return settings_; }
  SharedOutcomes& outcomes() const { return starter_.outcomes(); }

  /// For single cases: shrinking, confirming and replay.
  Worker& solo() { return solo_; }
  /// For tracing guards, which may leave anything in a process. It checks no case.
  Worker& tracer() { return tracer_; }
  const WorkerState& state(size_t position) const { return searchers_[position]->state(); }
  /// How many search at once.
  int jobs() const;

  /// What another target, or a failure, did to a process must not be blamed on this property.
  void turn_to(const std::string& property);
  void mark_suspect() { is_suspect_ = true; }
  /// Stops every process. Those that start later have the new settings.
  void restart_with(Settings settings);

  /// Sends `request()` to each of `count` workers, and returns their answers by position. The first
  /// answer stops the others. `on_tick` is called many times a second.
  std::vector<Answer> run(int count, const std::function<Request()>& request,
                          const std::function<void()>& on_tick);
  /// The same for one request and the first of them.
  Answer ask(const Request& request);

 private:
  void stop_workers();

  Settings settings_;
  WorkerStarter starter_;
  Worker solo_;
  Worker tracer_;
  std::vector<std::unique_ptr<Worker>> searchers_;
  std::string last_target_;
  bool is_suspect_ = false;
};

}  // namespace sf::runner
