// How CaseRunner builds and runs a very large case: lack of time or memory is no fault of its
// target.
#include <algorithm>

#include "fuzz/engine/large/large.h"
#include "fuzz/engine/text.h"
#include "fuzz/property/unchecked.h"
#include "fuzz/tensor/tensor.h"
#include "fuzz/workers/case_runner.h"

namespace sf::runner {
namespace {

constexpr int64_t most_timeouts = 64;

Shortage shortage_in(const Answer& answer) {
  if (answer.reply.error == Reply::Error::generator) {
    const std::string& message = answer.reply.error_message;
    const bool says_so = std::ranges::any_of(
        std::array{"bad_alloc", "MemoryError", "out of memory"},
        [&](const char* words) { return message.find(words) != std::string::npos; });
    return tensor::kind_of_error(message, says_so).is_out_of_memory ? Shortage::memory
                                                                    : Shortage::none;
  }
  const Failure& failure = answer.reply.verdict.failure;
  if (failure.kind == FailureKind::timeout) return Shortage::time;
  // That is how the system takes back memory that it had promised.
  const bool was_killed = failure.kind == FailureKind::crash && failure.cause == "SIGKILL";
  return failure.kind == FailureKind::memory || was_killed ? Shortage::memory : Shortage::none;
}

/// Empty if the answer stands.
std::string reason_to_skip(const Answer& answer, Shortage shortage) {
  const std::string& symptom = answer.reply.error == Reply::Error::generator
                                   ? answer.reply.error_message
                                   : answer.reply.verdict.failure.message;
  const std::string excerpt = engine::excerpt(symptom.substr(0, symptom.find('\n')), 160);
  if (shortage == Shortage::time) return "this very large case needs more time: " + excerpt;
  if (shortage == Shortage::memory) return "this very large case needs more memory: " + excerpt;
  const bool has_no_input = answer.reply.error == Reply::Error::generator ||
                            (answer.died && answer.activity == WorkerState::Activity::generating);
  return has_no_input ? "the generator fails: " + excerpt : "";
}

}  // namespace

CostedReply CaseRunner::call_very_large(const Request& request, Seconds timeout,
                                        Clock::time_point deadline) {
  worker_.start();
  const Clock::time_point start = Clock::now();
  Answer answer = worker_.call_very_large(request, timeout, deadline);
  CostedReply costed{
      .shortage = shortage_in(answer), .time = Clock::now() - start, .memory = answer.peak_memory};
  if (const std::string reason = reason_to_skip(answer, costed.shortage); !reason.empty()) {
    // Its peak of memory must not count against the next case.
    worker_.stop();
    costed.reply.verdict = {.outcome = Outcome::discard, .unchecked = notes_of_skip(reason)};
    return costed;
  }
  throw_if_error(answer);
  costed.reply = std::move(answer.reply);
  return costed;
}

CostedReply CaseRunner::build_very_large(BuildRequest request, Clock::time_point deadline) {
  // A draft's size is not known until it is built.
  return call_very_large({property_, std::move(request)}, most_timeouts * settings_.timeout,
                         deadline);
}

CostedReply CaseRunner::run_very_large(RunRequest request, Seconds timeout,
                                       Clock::time_point deadline) {
  const int64_t timeouts =
      std::min((volume_of(request.tree) / engine::ordinary_volume) + 1, most_timeouts);
  return call_very_large({property_, std::move(request)}, timeouts * timeout, deadline);
}

}  // namespace sf::runner
