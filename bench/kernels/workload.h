// What a domain gives `bench kernels` to time.
//
// Start with a domain's file, such as collate.cpp. schedule.cpp turns the workloads into entries
// and their times into rows, and timing.cpp times one entry with Google Benchmark.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "bench/table.h"

namespace sf::bench {

/// One way to do the work. Its functions own what they use.
struct Entry {
  /// Does the work once and judges it with the `expect_` functions: a wrong result is not timed.
  std::function<void()> check;
  std::function<void()> work;
  /// In place of `work`, where another process does and times it.
  std::function<double(int64_t calls)> seconds_of;
};

struct Implementations {
  /// What any way must read and write. 0 for work that arithmetic bounds.
  int64_t bytes = 0;
  Entry fused;
  /// What people write with LibTorch.
  Entry usual;
  /// The fastest that we can write from its operators.
  Entry best;
  /// `torch.compile` of plain code, which `fused` must beat.
  Entry compiled;
  /// A plain copy of the output, where that is the floor. May be left empty.
  Entry copy;
};

/// The least that `fused` should reach: times the speed of each rival, and a share of bandwidth.
struct Goals {
  std::optional<double> usual;
  std::optional<double> best;
  std::optional<double> copy;
  std::optional<double> bandwidth;
  /// A share of the speed of reading alone, for work that writes next to nothing.
  std::optional<double> reading;
};

struct Workload {
  /// "collate/256_token_rows"
  std::string name;
  /// What the two rivals are, in a few words.
  std::string usual;
  std::string best;
  Goals on_cpu;
  Goals on_gpu;
  /// Puts its tensors on `sf::device()`.
  std::function<Implementations()> prepare;
  /// Sized for a GPU. On the CPU it is checked, and not timed.
  bool is_for_gpu = false;
};

/// `fused` alone, as one size varies. Its work must be in proportion to that size.
struct Sweep {
  /// "collate/length"
  std::string name;
  /// A power of two. It is timed with both its neighbours, and at ten times itself.
  int64_t size = 1024;
  std::function<Entry(int64_t size)> prepare;
};

struct Suite {
  std::vector<Workload> workloads;
  std::vector<Sweep> sweeps;
};

/// Every domain's.
inline Suite whole_suite;

/// At namespace scope: `const bool is_added = bench::add({.workloads = ..., .sweeps = ...});`
inline bool add(const Suite& suite) {
  for (const Workload& workload : suite.workloads) whole_suite.workloads.push_back(workload);
  for (const Sweep& sweep : suite.sweeps) whole_suite.sweeps.push_back(sweep);
  return true;
}

/// `prepare` runs, and its entry is checked, only if the filter selects `name`.
void register_entry(const std::string& name, std::function<Entry()> prepare, bool check_only);

struct Timings {
  /// From a call to its result.
  std::map<std::string, Estimate> seconds;
  /// A GPU's part of that, which bandwidth is measured by. On the CPU it is the whole.
  std::map<std::string, Estimate> device_seconds;
  /// Why an entry was not timed.
  std::map<std::string, std::string> errors;
};

/// Registers the whole suite with Google Benchmark.
void register_entries(bool is_gpu, bool check_only, bool with_compiled);
Timings run_registered();
/// A ratio is left out unless both its sides were timed.
std::vector<Row> rows_of(const Timings& timings, bool is_gpu);

}  // namespace sf::bench
