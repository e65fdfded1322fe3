// The supervisor's hold on one worker: it starts the process, watches it and replaces it.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>

#include "fuzz/workers/request_handler.h"
#include "fuzz/workers/worker_starter.h"

namespace sf::runner {

struct Answer {
  /// If the worker died, the verdict says how.
  Reply reply;
  bool died = false;
  /// What it was doing when it died.
  WorkerState::Activity activity = WorkerState::Activity::waiting;
  /// For a very large case: the most resident bytes that the worker was seen to have.
  int64_t peak_memory = 0;
};

class Worker {
 public:
  explicit Worker(WorkerStarter& starter) : settings_(starter.settings()), starter_(starter) {}
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker() { stop(); }

  /// Takes a process if it has none, and does not wait for it to open the device.
  void launch();
  /// The same, and waits. Throws CannotRun if the device does not open.
  void start();
  /// The next request gets a fresh process.
  void stop();
  const WorkerState& state() const { return **state_; }
  /// How long all its cases have been untimed, as they are while they compile.
  Seconds untimed() const { return untimed_; }

  /// Lets every worker of the run overrun its limits by `time` in all, to warm up.
  void allow_warm_up(Seconds time) { starter_.warm_up = std::max(starter_.warm_up, time); }
  /// This process gets no more such time.
  void count_as_warm() { overrun_ = Seconds::max(); }

  /// `timeout` is for each case of the request.
  void send(const Request& request, Seconds timeout);
  /// Sends, and waits for the answer.
  Answer call(const Request& request, Seconds timeout);
  /// The same, and the worker also ends at `deadline`, or if the machine runs out of memory.
  Answer call_very_large(const Request& request, Seconds timeout, Clock::time_point deadline);

  /// Waits until each of `workers` has answered what it was sent. Calls `on_answer` with its
  /// position as it does, and `on_tick` many times a second. Throws Interrupted.
  static void await(std::span<Worker* const> workers,
                    const std::function<void(size_t, Answer)>& on_answer,
                    const std::function<void()>& on_tick);

 private:
  struct VeryLargeCall {
    Clock::time_point deadline;
    int64_t memory_before = 0;
    int64_t peak_memory = 0;
  };

  Answer await_alone();
  /// Nothing while the worker is busy and within its limits.
  std::optional<Answer> poll(bool readable);
  Answer death(Failure failure);
  void watch(Seconds timeout);
  bool is_overdue() const;

  const Settings& settings_;
  WorkerStarter& starter_;
  /// It outlasts the process, to say what that was doing.
  std::unique_ptr<Shared<WorkerState>> state_;
  std::shared_ptr<Process> process_;
  /// In its place, for Settings::in_process.
  std::unique_ptr<RequestHandler> handler_;
  Request unanswered_;
  std::optional<VeryLargeCall> very_large_;
  bool is_open_ = false;
  Seconds timeout_{};
  uint64_t last_beats_ = 0;
  Clock::time_point last_poll_;
  Seconds waited_{};
  Seconds untimed_{};
  /// By how much this process's earlier cases overran their limits.
  Seconds overrun_{};
};

}  // namespace sf::runner
