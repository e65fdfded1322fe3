// Starts the processes of workers. A GPU's context takes seconds to make, and each step that
// shrinks a CUDA error spoils one, so spares make theirs in the meantime.
#pragma once

#include <deque>
#include <memory>
#include <vector>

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
  WorkerStarter(const Settings& settings, SharedOutcomes& outcomes)
      : settings_(settings), outcomes_(outcomes) {}

  /// The oldest spare, which a new one replaces.
  NewWorker take();
  SharedOutcomes& outcomes() const { return outcomes_; }

  /// By how much, in all, the cases of one process may overrun their limit.
  Seconds warm_up() const { return warm_up_; }
  void allow_warm_up(Seconds time) { warm_up_ = std::max(warm_up_, time); }
  void forget_warm_up() { warm_up_ = {}; }

  /// Of every process, since one that is idle may have a thread or a child that prints.
  void trim_output() const;

 private:
  const Settings& settings_;
  SharedOutcomes& outcomes_;
  Seconds warm_up_{};
  std::deque<NewWorker> spares_;
  /// By number. That of a process that has gone is given to the next.
  std::vector<std::weak_ptr<Process>> living_;
};

}  // namespace sf::runner
