#include "fuzz/workers/pool.h"

#include <sched.h>

#include <utility>

#include "fuzz/property/registry.h"

namespace sf::runner {

WorkerPool::WorkerPool(Properties properties, Settings settings, bool keeps_spares)
    : settings_(std::move(settings)),
      starter_(properties, settings_, keeps_spares ? 2 : 0),
      solo_(starter_),
      tracer_(starter_) {}

int WorkerPool::jobs() const {
  if (settings_.jobs > 0) return settings_.jobs;
  // Under a scheduler, this process has fewer cores than the machine.
  cpu_set_t cores;
  const int usable = sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
  // Each worker on a GPU holds a context of several hundred megabytes.
  return settings_.device.is_gpu ? std::min(usable, 4) : usable;
}

void WorkerPool::stop_workers() {
  searchers_.clear();
  solo_.stop();
  tracer_.stop();
}

void WorkerPool::turn_to(const std::string& property) {
  const std::string last = std::exchange(last_target_, target_of(property));
  const bool is_new_target = !last.empty() && last != last_target_;
  if (is_new_target) starter_.warm_up = {};
  if (std::exchange(is_suspect_, false) || is_new_target) stop_workers();
}

void WorkerPool::restart_with(Settings settings) {
  stop_workers();
  starter_.stop_spares();
  last_target_.clear();
  settings_ = std::move(settings);
}

std::vector<Answer> WorkerPool::run(int count, const std::function<Request()>& request,
                                    const std::function<void()>& on_tick) {
  outcomes().stop = false;
  std::vector<Worker*> workers;
  // All open the device at once.
  for (int position = 0; position < count; ++position) {
    if (position == std::ssize(searchers_))
      searchers_.push_back(std::make_unique<Worker>(starter_));
    workers.push_back(searchers_[position].get());
    workers.back()->launch();
  }
  for (Worker* worker : workers) worker->send(request(), settings_.timeout);
  std::vector<Answer> answers(workers.size());
  Worker::await(
      workers,
      [&](size_t position, Answer answer) {
        outcomes().stop = true;
        answers[position] = std::move(answer);
      },
      on_tick);
  return answers;
}

Answer WorkerPool::ask(const Request& request) {
  return std::move(run(1, [&] { return request; }, [] {}).front());
}

}  // namespace sf::runner
