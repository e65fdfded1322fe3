// Compares ratios with those of an earlier run.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "bench/estimate.h"
#include "bench/table.h"

namespace sf::bench {

/// The unit of a ratio of speeds, and of a share of bandwidth. In both, more is better.
constexpr const char* times_faster = "x";
constexpr const char* percent = "%";

using Baseline = std::map<std::string, Estimate>;

/// The ratios in a file from `--json`. Throws runner::BadFile, which names the cause.
Baseline read_baseline(const std::string& path);

/// Marks each ratio that fell by more than three times the noise of the two runs together.
void flag_regressions(std::vector<Row>& rows, const Baseline& baseline);

}  // namespace sf::bench
