// The workers of one run.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "fuzz/search/run_history.h"
#include "fuzz/workers/worker.h"

namespace sf::runner {

class WorkerPool {
 public:
  /// Throws CannotRun if the device does not open.
  explicit WorkerPool(Settings settings);

  const Settings& settings() const { return settings_; }
  SharedOutcomes& outcomes() const { return *outcomes_; }
  RunHistory& history() { return history_; }
  /// For single cases: shrinking, confirming and replay.
  Worker& solo() { return solo_; }
  const WorkerState& state(size_t position) const { return searchers_[position]->state(); }

  /// What another target, or a failure, did to a process must not be blamed on this property.
  void turn_to(const std::string& property);
  void mark_suspect() { is_suspect_ = true; }

  /// Sends `request()` to each of `count` workers, and returns their answers by position. The first
  /// answer stops the outcomes. `on_tick` is called many times a second.
  std::vector<Answer> run(int count, const std::function<Request()>& request,
                          const std::function<void()>& on_tick);

 private:
  Settings settings_;
  Shared<SharedOutcomes> outcomes_;
  WorkerStarter starter_;
  Worker solo_;
  std::vector<std::unique_ptr<Worker>> searchers_;
  RunHistory history_;
  std::string last_target_;
  bool is_suspect_ = false;
};

}  // namespace sf::runner
