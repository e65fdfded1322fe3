// How a run is set up.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace sf::runner {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

inline Clock::time_point after(Seconds wait) {
  return Clock::now() + std::chrono::duration_cast<Clock::duration>(wait);
}

struct Finding;
struct Fuzzer;

/// Stores findings as soon as they are met. Neither call throws.
class Keeper {
 public:
  virtual ~Keeper() = default;
  /// Sets the finding's file.
  virtual void keep(const std::string& property, Finding& finding) = 0;
  /// For one that has been shrunk, and kept in its smaller form.
  virtual void drop(const Finding& finding) = 0;
};

/// What an interpreter that holds the properties needs to do around the workers.
class Host {
 public:
  virtual ~Host() = default;
  virtual int fork() = 0;
  /// Called many times a second while workers run. What it throws ends the run.
  virtual void tick() = 0;
  /// The source text at a Failure::trace: the user's innermost statement ("" for none), and then
  /// those of the libraries below it. An empty list if the user's source cannot be read.
  virtual std::vector<std::string> statements_in(const std::string& trace) = 0;
};

/// A GPU's context is slow to make, and each error on the device costs one.
inline constexpr int spare_gpu_workers = 2;

struct Settings {
  std::string device = "cpu";
  uint64_t seed = 0;
  int jobs = 1;
  /// Workers that open the device before they are needed.
  int spare_workers = 0;
  /// For one case.
  Seconds timeout{10};
  /// The resident bytes of one worker.
  int64_t memory_limit = int64_t{4} << 30;
  /// For shrinking one finding.
  Seconds shrink_time{60};
  /// For all the findings of a run, if it has a time limit. Once that is spent, each gets a moment.
  std::optional<Seconds> total_shrink_time;
  /// For explaining one finding; 0 for not at all.
  Seconds explain_time{3};
  /// Otherwise a known fault is left to its note and its `when`.
  bool explains_known = false;
  /// Whether a finding keeps its input as data, if that is small.
  bool keeps_inputs = false;
  bool count_features = false;
  /// Null in a program built without sanitizers and coverage.
  const Fuzzer* fuzzer = nullptr;
  /// Whether the fuzzer sees shapes and operators, as well as branches.
  bool shape_counters = true;
  Keeper* keeper = nullptr;
  /// Null in a plain program.
  Host* host = nullptr;
  /// For debuggers: cases run in this very process, with no limit and no guard against a crash.
  bool in_process = false;
  /// The shell words that start the command line, for advice.
  std::string command = "shapefuzz";
  /// Told often what the run is doing.
  std::function<void(std::string_view activity, int64_t count)> progress = [](std::string_view,
                                                                              int64_t) {};
};

/// The `total_shrink_time` of a search that is to take `time`.
inline Seconds shrink_time_for(Seconds time) { return std::max(time, Seconds(5)); }

/// For work that may include a lazy import, or whatever else a process does only once.
inline Seconds warm_up_limit(Seconds timeout) { return std::max(3 * timeout, Seconds(15)); }

/// For searching one property, which ends when either is spent.
struct Budget {
  int64_t cases = 0;
  std::optional<Clock::time_point> deadline;
  /// Otherwise a search goes on, for the property's other faults.
  bool ends_at_first_finding = false;

  bool out_of_time() const { return deadline && Clock::now() >= *deadline; }
};

}  // namespace sf::runner
