#include "bench/baseline.h"

#include <fmt/format.h>

#include "fuzz/corpus/files.h"
#include "fuzz/corpus/json.h"

namespace sf::bench {

Baseline read_baseline(const std::string& path) {
  const std::string text = runner::read_file(path);
  Baseline baseline;
  try {
    const runner::Json json = runner::parse_json(text);
    for (const runner::Json& row : json.at("rows")) {
      if (row.at("unit") != times_faster && row.at("unit") != percent) continue;
      baseline[row.at("name").get<std::string>()] = {row.at("value").get<double>(),
                                                     row.value("noise", 0.0)};
    }
  } catch (const std::exception& error) {
    throw runner::BadFile(
        fmt::format("{}: not what `bench kernels --json` writes: {}", path, error.what()));
  }
  if (baseline.empty()) throw runner::BadFile(path + ": there is no ratio in it to compare with");
  return baseline;
}

void flag_regressions(std::vector<Row>& rows, const Baseline& baseline) {
  for (Row& row : rows) {
    if (row.unit != times_faster && row.unit != percent) continue;
    const auto before = baseline.find(row.name);
    if (before == baseline.end()) {
      row.remark += "; not in the baseline";
      continue;
    }
    const Estimate slowdown = before->second / Estimate{row.value, row.noise.value_or(0)};
    if (slowdown.value > 1 + (3 * slowdown.noise)) {
      row.met = false;
      row.is_worse = true;
      row.remark += fmt::format("; WORSE than the baseline's {:.4g}", before->second.value);
    }
  }
}

}  // namespace sf::bench
