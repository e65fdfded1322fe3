#include "fuzz/workers/worker_starter.h"

#include <unistd.h>

#include <algorithm>

#include "fuzz/workers/serve.h"

namespace sf::runner {

NewWorker WorkerStarter::take() {
  while (std::ssize(spares_) <= settings_.spare_workers) {
    auto state = std::make_unique<Shared<WorkerState>>();
    const auto number = static_cast<int>(
        std::ranges::find_if(living_, &std::weak_ptr<Process>::expired) - living_.begin());
    if (number == std::ssize(living_)) living_.emplace_back();
    auto process = std::make_shared<Process>(
        [&] { return settings_.host != nullptr ? settings_.host->fork() : fork(); },
        [&](int socket) { serve(socket, number, settings_, **state, outcomes_); });
    living_[number] = process;
    spares_.push_back({std::move(state), std::move(process)});
  }
  NewWorker oldest = std::move(spares_.front());
  spares_.pop_front();
  return oldest;
}

void WorkerStarter::trim_output() const {
  for (const std::weak_ptr<Process>& process : living_) {
    if (const auto alive = process.lock()) alive->trim_output();
  }
}

}  // namespace sf::runner
