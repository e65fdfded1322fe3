#include "fuzz/workers/pool.h"

#include <utility>

#include "fuzz/property/registry.h"

namespace sf::runner {

WorkerPool::WorkerPool(Settings settings)
    : settings_(std::move(settings)), starter_(settings_, *outcomes_), solo_(settings_, starter_) {
  solo_.start();
  for (int job = 0; job < settings_.jobs; ++job) {
    searchers_.push_back(std::make_unique<Worker>(settings_, starter_));
  }
}

void WorkerPool::turn_to(const std::string& property) {
  const std::string target = target_of(property);
  const std::string last = std::exchange(last_target_, target);
  if (last != target) starter_.forget_warm_up();
  if (!std::exchange(is_suspect_, false) && (last.empty() || last == target)) return;
  for (const auto& worker : searchers_) worker->retire();
  solo_.retire();
}

std::vector<Answer> WorkerPool::run(int count, const std::function<Request()>& request,
                                    const std::function<void()>& on_tick) {
  outcomes_->stop = false;
  std::vector<Worker*> workers;
  // All open the device at once.
  for (int position = 0; position < count; ++position) {
    workers.push_back(searchers_[position].get());
    workers.back()->hire();
  }
  for (Worker* worker : workers) worker->send(request(), settings_.timeout);
  std::vector<Answer> answers(workers.size());
  Worker::await(
      workers,
      [&](size_t position, Answer answer) {
        outcomes_->stop = true;
        answers[position] = std::move(answer);
      },
      on_tick);
  return answers;
}

}  // namespace sf::runner
