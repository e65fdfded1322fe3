// How the search of one property is set up. Every entry point's defaults are the ones here.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <shapefuzz/property.h>

#include "fuzz/property/device.h"
#include "fuzz/workers/fuzzer.h"

namespace sf::runner {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

inline Clock::time_point after(Seconds wait) {
  return Clock::now() + std::chrono::duration_cast<Clock::duration>(wait);
}

/// What an interpreter that holds the properties needs to do around the workers.
class Host {
 public:
  virtual ~Host() = default;
  virtual int fork() = 0;
  /// Called many times a second while workers run. What it throws ends the run.
  virtual void tick() = 0;
  /// In a worker: the real properties, if the supervisor knows them by name alone.
  virtual std::optional<std::vector<Property>> load() = 0;
  /// In a worker: the guards of the case that `run` checks.
  virtual std::vector<std::string> trace_guards(const std::function<void()>& run,
                                                bool wants_fake_tensors) = 0;
};

inline constexpr int64_t default_check_cases = 1000;
inline constexpr int64_t default_fuzz_cases = 2000;

struct Settings {
  Device device;
  uint64_t seed = 0;
  /// For each property. Without it there is no limit under `time`, and else a default.
  std::optional<int64_t> cases;
  /// For all the properties together.
  std::optional<Seconds> time;
  /// Otherwise a search goes on after a finding, for the property's other faults.
  bool fail_fast = false;
  /// 0 for one on each core.
  int jobs = 1;
  /// For one case.
  Seconds timeout{10};
  /// The resident bytes of one worker; under a host, beyond those of the supervisor.
  int64_t memory_limit = int64_t{4} << 30;
  /// For shrinking one finding.
  Seconds shrink_time{60};
  /// A cap on explaining one finding, which otherwise only counts calls; 0 for not at all.
  std::optional<Seconds> explain_time;
  /// For the verb `explain`: ten times the calls, and known faults too.
  bool explains_known = false;
  /// Whether a finding keeps its input as data, if that is small.
  bool keeps_inputs = false;
  bool count_features = false;
  /// The run's folder, in which findings are saved; empty for none.
  std::filesystem::path out;

  /// Null in a program that cannot fuzz.
  const Fuzzer* fuzzer = nullptr;
  bool has_sanitizers() const { return fuzzer != nullptr && fuzzer->has_sanitizers; }
  /// Null in a plain program.
  Host* host = nullptr;
  /// For debuggers: cases run in this very process, with no limit and no guard against a crash.
  bool in_process = false;
  /// The command that starts a worker afresh, which must come to `serve_as_fresh_worker`. If this
  /// is null or gives no words, the worker is a fork.
  std::function<std::vector<std::string>()> worker_command;
  /// The shell words that start the command line, for advice.
  std::string command = "shapefuzz";
  /// Told often what the run is doing.
  std::function<void(std::string_view activity, int64_t count)> progress = [](std::string_view,
                                                                              int64_t) {};
  /// Told the shapes of a failing case, such as "x[2,9]", as a shrink starts and as they change.
  std::function<void(std::string_view shapes)> shrunk_to = [](std::string_view) {};
};

/// For work that may include a lazy import, or whatever else a process does only once.
inline Seconds warm_up_limit(Seconds timeout) { return std::max(3 * timeout, Seconds(15)); }

}  // namespace sf::runner
