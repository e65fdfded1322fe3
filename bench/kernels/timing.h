// Times entries with Google Benchmark, on the device of the run.
#pragma once

#include <functional>
#include <map>
#include <string>

#include "bench/estimate.h"
#include "bench/kernels/workload.h"

namespace sf::bench {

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

Timings run_registered();

}  // namespace sf::bench
