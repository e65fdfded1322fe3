// Starts workers, by a fork or as a fresh program. A GPU's context takes seconds to make, and each
// step that shrinks a CUDA error spoils one, so spares make theirs in the meantime.
#pragma once

#include <deque>
#include <memory>
#include <vector>

#include "fuzz/property/registry.h"
#include "fuzz/workers/process.h"
#include "fuzz/workers/settings.h"
#include "fuzz/workers/shared_memory.h"

namespace sf::runner {

/// A process that has run nothing. Its first message says whether the device opened.
struct NewWorker {
  std::unique_ptr<Shared<WorkerState>> state;
  std::shared_ptr<Process> process;
};

class WorkerStarter {
 public:
  WorkerStarter(Properties properties, const Settings& settings, int spares_on_a_gpu);

  /// The oldest spare, which a new one replaces.
  NewWorker take();
  void stop_spares() { spares_.clear(); }

  Properties properties() const { return properties_; }
  const Settings& settings() const { return settings_; }
  SharedOutcomes& outcomes() const { return *outcomes_; }

  /// Of every process, since one that is idle may have a thread or a child that prints.
  void trim_output() const;

  /// By how much, in all, the cases of one process may overrun their limit.
  Seconds warm_up{};

 private:
  NewWorker start();

  Properties properties_;
  const Settings& settings_;
  int spares_on_a_gpu_;
  Shared<SharedOutcomes> outcomes_;
  std::deque<NewWorker> spares_;
  /// By number. That of a process that has gone is given to the next.
  std::vector<std::weak_ptr<Process>> living_;
};

/// Whether Settings::worker_command started this process, and it has not begun to serve.
bool is_fresh_worker();
/// In such a process. Of `settings`, only the fuzzer and the host count.
[[noreturn]] void serve_as_fresh_worker(Properties properties, Settings settings);

}  // namespace sf::runner
