#include "fuzz/workers/worker.h"

#include <poll.h>

#include <algorithm>
#include <thread>
#include <utility>
#include <vector>

#include "fuzz/property/backend.h"
#include "fuzz/property/errors.h"
#include "fuzz/workers/death.h"
#include "fuzz/workers/free_memory.h"
#include "fuzz/workers/process.h"
#include "fuzz/workers/protocol.h"

namespace sf::runner {

void Worker::launch() {
  if (process_ || settings_.in_process) return;
  NewWorker started = starter_.take();
  state_ = std::move(started.state);
  process_ = std::move(started.process);
  is_open_ = false;
  waited_ = overrun_ = {};
}

void Worker::stop() {
  // NVIDIA's tools take a process that was killed for an error.
  if (process_ && is_open_ && settings_.device.is_gpu &&
      state().activity == WorkerState::Activity::waiting) {
    process_->let_finish();
  }
  process_.reset();
}

void Worker::start() {
  launch();
  if (is_open_) return;
  if (settings_.in_process) {
    state_ = std::make_unique<Shared<WorkerState>>();
    open_device(settings_.device);
    handler_ = std::make_unique<RequestHandler>(starter_.properties(), settings_, **state_,
                                                starter_.outcomes());
    is_open_ = true;
    return;
  }
  // A GPU's context can take far longer to start than a case may take to run.
  watch(std::max(settings_.timeout, Seconds(120)));
  const Answer hello = await_alone();
  if (hello.died) {
    const Failure& failure = hello.reply.verdict.failure;
    throw WorkerDidNotStart("a worker could not start: " + failure.message +
                            (failure.output.empty() ? "" : "\n" + failure.output));
  }
  if (hello.reply.error != Reply::Error::none) {
    stop();
    throw CannotRun(hello.reply.error_message);
  }
  is_open_ = true;
}

void Worker::watch(Seconds timeout) {
  overrun_ += std::max(waited_ - timeout_, Seconds(0));
  timeout_ = timeout;
  last_beats_ = state().beats;
  last_poll_ = Clock::now();
  waited_ = {};
}

bool Worker::is_overdue() const {
  // A compiler can hang too.
  if (state().is_untimed) return waited_ > timeout_ + Seconds(600);
  // A generator may import lazily too, and its timeout would end the search.
  if (state().activity == WorkerState::Activity::generating)
    return waited_ > warm_up_limit(timeout_);
  return waited_ > timeout_ + std::max(starter_.warm_up - overrun_, Seconds(0));
}

void Worker::send(const Request& request, Seconds timeout) {
  start();
  if (handler_) {
    unanswered_ = request;
    return;
  }
  process_->clear_output();
  watch(timeout);
  // If the worker has gone, polling says how.
  send_message(process_->socket(), engine::to_bytes(request));
}

Answer Worker::call(const Request& request, Seconds timeout) {
  send(request, timeout);
  return await_alone();
}

Answer Worker::call_very_large(const Request& request, Seconds timeout,
                               Clock::time_point deadline) {
  start();
  const VeryLargeCall& watched =
      very_large_.emplace(VeryLargeCall{deadline, process_ ? resident_bytes(process_->id()) : 0});
  const std::shared_ptr<void> end(nullptr, [this](void*) { very_large_.reset(); });
  Answer answer = call(request, timeout);
  answer.peak_memory = std::max(watched.memory_before, watched.peak_memory);
  return answer;
}

Answer Worker::await_alone() {
  Answer result;
  const std::array workers = {this};
  await(workers, [&](size_t, Answer answer) { result = std::move(answer); }, [] {});
  return result;
}

Answer Worker::death(Failure failure) {
  stop();
  failure.unreached_calls = state().unreached_calls;
  return {.reply = {.verdict = {.outcome = Outcome::fail,
                                .failure = std::move(failure),
                                .spoils_worker = true}},
          .died = true,
          .activity = state().activity};
}

std::optional<Answer> Worker::poll(bool readable) {
  if (readable) {
    if (const auto message = receive_message(process_->socket())) {
      Answer answer{.reply = engine::from_bytes<Reply>(*message)};
      if (answer.reply.verdict.outcome == Outcome::fail) {
        answer.reply.verdict.failure.output = last_lines(process_->output());
      }
      if (answer.reply.is_last || answer.reply.verdict.spoils_worker) stop();
      return answer;
    }
    // The socket closes a moment before the process can be waited for.
    std::this_thread::sleep_for(std::chrono::microseconds(100));
  }
  if (const auto status = process_->ended()) {
    pollfd last_words{.fd = process_->socket(), .events = POLLIN};
    if (!readable && ::poll(&last_words, 1, 0) > 0) return poll(true);
    return death(read_death(*status, process_->output()));
  }
  const int64_t resident = resident_bytes(process_->id());
  if (resident - state().inherited_memory > settings_.memory_limit) {
    return death(out_of_memory(settings_.memory_limit));
  }
  if (very_large_) {
    constexpr int64_t harmless_growth = int64_t{64} << 20;
    very_large_->peak_memory = std::max(very_large_->peak_memory, resident);
    if (resident - very_large_->memory_before > harmless_growth && free_memory() == 0)
      return death(out_of_memory(resident));
    if (Clock::now() > very_large_->deadline) return death(timed_out(timeout_));
  }
  // A long gap between polls means that the run was suspended, perhaps with the worker.
  const Clock::time_point now = Clock::now();
  const Seconds gap = std::min<Seconds>(now - std::exchange(last_poll_, now), Seconds(0.05));
  waited_ += gap;
  if (state().is_untimed) untimed_ += gap;
  if (state().beats != last_beats_) watch(timeout_);
  if (!is_overdue()) return std::nullopt;
  if (settings_.host == nullptr) return death(timed_out(timeout_));
  // Killing a process that the case waits for may let the case end, a moment before the worker.
  const WorkerState::Activity activity = state().activity;
  process_->abort();
  Answer answer = death(with_last_words(timed_out(timeout_), process_->output()));
  answer.activity = activity;
  return answer;
}

void Worker::await(std::span<Worker* const> workers,
                   const std::function<void(size_t, Answer)>& on_answer,
                   const std::function<void()>& on_tick) {
  const Settings& settings = workers.front()->settings_;
  const auto tick = [&] {
    if (settings.host != nullptr) settings.host->tick();
    workers.front()->starter_.trim_output();
    on_tick();
  };
  if (settings.in_process) {
    for (size_t i = 0; i < workers.size(); ++i, tick()) {
      on_answer(i, {.reply = workers[i]->handler_->answer(workers[i]->unanswered_,
                                                          {.between_cases = tick})});
    }
    return;
  }
  constexpr int tick_milliseconds = 10;
  std::vector<pollfd> sockets;
  for (const Worker* worker : workers) {
    sockets.push_back({.fd = worker->process_->socket(), .events = POLLIN});
  }
  for (size_t busy = workers.size(); busy > 0; tick()) {
    if (was_interrupted()) throw Interrupted{};
    if (::poll(sockets.data(), sockets.size(), tick_milliseconds) < 0) continue;
    for (size_t i = 0; i < workers.size(); ++i) {
      if (sockets[i].fd < 0) continue;
      if (auto answer = workers[i]->poll(sockets[i].revents != 0)) {
        sockets[i].fd = -1;
        --busy;
        on_answer(i, std::move(*answer));
      }
    }
  }
}

}  // namespace sf::runner
