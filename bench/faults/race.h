// The faults in deep/, each of which needs several conditions at once: `fuzz` against `check`.
#pragma once

#include <string>
#include <vector>

#include "bench/table.h"

namespace sf::bench {

struct RaceOptions {
  /// Of the faults' property ids.
  std::string prefix;
  int seeds = 10;
  /// Of processor time, for each search.
  double seconds = 30;
};

/// No rows if no fault has the prefix.
std::vector<Row> race_for_deep_faults(const RaceOptions& options);

}  // namespace sf::bench
