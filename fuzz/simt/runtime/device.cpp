// Faults, and the cases that they belong to.
#include <fmt/format.h>
#include <pthread.h>

#include <cstdlib>
#include <memory>
#include <utility>

#include "fuzz/simt/runtime/control.h"
#include "fuzz/simt/runtime/streams.h"

namespace sf::simt {
namespace {

void (*add_branch)(uint64_t) = nullptr;

void print(const Fault& fault, const std::string& test) {
  std::string text = fmt::format("{}: {}", fault.cause, message_of(fault));
  if (!test.empty()) text += "\nin " + test;
  if (device().runs_cases ||
      !log_entry(fault.cause == cause::unsupported ? "lack" : "fault", text)) {
    fmt::print(stderr, "simt: {}\n", text);
  }
}

/// Many programs leave at their first CUDA error, and some without waiting for their last kernel.
void report_at_exit() {
  const std::unique_lock lock(device().mutex, std::try_to_lock);
  if (!lock) return;
  finish_all();
  if (device().runs_cases && device().fault) print(*device().fault, "");
}

void (*restart_timeout)() = nullptr;

/// A loop of launches that never ends must time out all the same.
void note_progress() {
  constexpr int64_t most_launches = 1000;
  if (restart_timeout != nullptr && device().runs_cases && device().launches <= most_launches) {
    restart_timeout();
  }
}

void open(void (*on_progress)()) {
  // What came before is no case's.
  finish_all();
  restart_timeout = on_progress;
  on_block_end = note_progress;
  log_entry("search", "");
  device().runs_cases = true;
  device().fault.reset();
  device().launches = 0;
  watch_device_addresses();
  list_lines();
}

Report end_case() {
  Device& state = device();
  const std::scoped_lock lock(state.mutex);
  finish_all();
  forget_host_accesses();
  collect_coverage(add_branch);
  state.last_error = success;
  tf32.was_used = false;
  static std::string& cut_short = *new std::string;
  cut_short = std::exchange(state.cut_short, {});
  const std::optional<Fault> fault = std::exchange(state.fault, std::nullopt);
  return {fault ? fault->cause.data() : nullptr, state.message.c_str(),
          std::exchange(state.launches, 0), cut_short.empty() ? nullptr : cut_short.c_str()};
}

}  // namespace

Device& device() {
  static Device& instance = *[] {
    std::atexit(report_at_exit);
    // The child's thread is not the lock's owner, and so cannot unlock it.
    pthread_atfork([] { device().mutex.lock(); }, [] { device().mutex.unlock(); },
                   [] { std::construct_at(&device().mutex); });
    return new Device;
  }();
  return instance;
}

bool has_processor() {
#ifdef __x86_64__
  return __builtin_cpu_supports("avx2");
#else
  return true;
#endif
}

void record(Fault fault, std::string test) {
  Device& state = device();
  if (state.fault && state.runs_cases) return;
  state.message = message_of(fault);
  if (!state.runs_cases) print(fault, test);
  state.faulty_test = std::move(test);
  state.fault = std::move(fault);
}

Error fault_status() {
  Device& state = device();
  if (!state.fault) return success;
  const Error error = state.fault->cause == cause::unsupported ? not_supported : launch_failure;
  if (state.runs_cases) return error;
  state.fault.reset();
  return state.faulty_test == current_test() ? error : success;
}

Error lacks(std::string_view what) {
  return api(
      [&]() -> Error { throw Fault{cause::unsupported, fmt::format("simt lacks {}", what)}; });
}

SHAPEFUZZ_EXPORT const Control* shapefuzz_simt_control() {
  static constexpr Control control{
      open,
      [] { device().runs_cases = false; },
      end_case,
      [](void (*add)(uint64_t), decltype(on_comparison) compare) {
        add_branch = add;
        on_comparison = compare;
      },
      [](bool is_sampled) { device().is_sampled = is_memory_sparse = is_sampled; },
      [] { return tf32.was_used; },
      [](bool rounds) {
        finish_all();
        tf32.is_rounded = rounds;
      }};
  return &control;
}

}  // namespace sf::simt
