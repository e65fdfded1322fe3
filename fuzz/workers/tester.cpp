#include "fuzz/workers/tester.h"

#include <sys/resource.h>

#include <algorithm>

#include "fuzz/engine/bytes.h"
#include "fuzz/engine/hash.h"
#include "fuzz/property/history.h"
#include "fuzz/workers/death.h"

namespace sf::runner {
namespace {

int64_t peak_memory() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return int64_t{usage.ru_maxrss} * 1024;
}

}  // namespace

void Tester::start_case() {
  state_.activity = WorkerState::Activity::generating;
  ++state_.beats;
}

Verdict Tester::check() {
  ++state_.beats;
  state_.activity = WorkerState::Activity::checking;
  const auto start = Clock::now();
  heartbeat = &state_.beats;
  is_untimed = &state_.is_untimed;
  unreached_calls = &state_.unreached_calls;
  Verdict verdict = judge(std::move(trial_));
  heartbeat = nullptr;
  is_untimed = nullptr;
  unreached_calls = nullptr;
  // The supervisor's polling can miss a peak, and only a slow case has the time to make one.
  if (!settings_.in_process && Clock::now() - start > std::chrono::milliseconds(1) &&
      peak_memory() - state_.inherited_memory > settings_.memory_limit) {
    verdict = {.outcome = Outcome::fail,
               .failure = out_of_memory(settings_.memory_limit),
               .spoils_worker = true};
  }
  verdict.failure.unreached_calls = state_.unreached_calls.exchange(0);
  return verdict;
}

bool any_holds(const std::vector<engine::Expression>& conditions, const engine::Case& item) {
  return std::ranges::any_of(
      conditions, [&](const engine::Expression& condition) { return condition.holds(item.dims); });
}

std::optional<engine::Case> case_from_fuzz_input(const engine::Generator& generator,
                                                 std::string_view input) {
  if (const auto tree = engine::from_fuzz_input(input)) {
    constexpr int64_t max_elements = int64_t{1} << 24;
    return engine::build(generator, {.draft = &*tree, .max_elements = max_elements});
  }
  return engine::generate(generator, engine::combine(0, input), static_cast<int64_t>(input.size()));
}

}  // namespace sf::runner
