// What every benchmark suite ends with: a table, with `--json FILE` the same as rows, and the
// comparison of its ratios with those of an earlier run.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "bench/estimate.h"
#include "bench/table.h"

namespace sf::bench {

struct Row {
  std::string name;
  double value = 0;
  std::string unit;
  std::optional<double> goal;
  /// True for a row with no goal.
  bool met = true;
  std::string remark;
  /// The relative standard error of `value`, where it was measured.
  std::optional<double> noise;
  /// Than in the baseline.
  bool is_worse = false;
};

/// Prints the table, and writes the JSON if `json_path` is not empty. Returns the exit status:
/// 0, or 1 if a goal was missed, or 3 if the file cannot be written.
int publish(const std::vector<Row>& rows, const std::string& json_path);

/// The unit of a ratio of speeds, and of a share of bandwidth. In both, more is better.
constexpr const char* times_faster = "x";
constexpr const char* percent = "%";

using Baseline = std::map<std::string, Estimate>;

/// The ratios in a file from `--json`. Throws runner::BadFile, which names the cause.
Baseline read_baseline(const std::string& path);

/// Marks each ratio that fell by more than three times the noise of the two runs together.
void flag_regressions(std::vector<Row>& rows, const Baseline& baseline);

}  // namespace sf::bench
