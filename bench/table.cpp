#include "bench/table.h"

#include <fmt/format.h>

#include <algorithm>
#include <system_error>

#include "fuzz/corpus/files.h"
#include "fuzz/corpus/json.h"

namespace sf::bench {
namespace {

void print_table(const std::vector<Row>& rows) {
  size_t width = 4;
  for (const Row& row : rows) width = std::max(width, row.name.size());
  fmt::print("{:<{}}  {:>10} {:<6} {:>6} {:>8}\n", "name", width, "value", "", "noise", "goal");
  for (const Row& row : rows) {
    fmt::print("{:<{}}  {:>10.5g} {:<6} {:>6} {:>8}  {}{}\n", row.name, width, row.value, row.unit,
               row.noise ? fmt::format("{:.1f}%", 100 * *row.noise) : "",
               row.goal ? fmt::format("{:g}", *row.goal) : "", row.met ? "" : "MISSED ",
               row.remark);
  }
}

std::string json_text(const std::vector<Row>& rows) {
  runner::Json list = runner::Json::array();
  for (const Row& row : rows) {
    list.push_back({{"name", row.name},
                    {"value", row.value},
                    {"goal", row.goal ? runner::Json(*row.goal) : runner::Json()},
                    {"met", row.met},
                    {"unit", row.unit},
                    {"remark", row.remark}});
    if (row.noise) list.back()["noise"] = *row.noise;
    if (row.is_worse) list.back()["worse"] = true;
  }
  return runner::to_text({{"rows", list}});
}

}  // namespace

int publish(const std::vector<Row>& rows, const std::string& json_path) {
  print_table(rows);
  std::fflush(stdout);
  try {
    if (!json_path.empty()) runner::write_file(json_path, json_text(rows));
  } catch (const std::system_error& error) {
    fmt::print(stderr, "bench: {}\n", error.what());
    return 3;
  }
  return std::ranges::all_of(rows, &Row::met) ? 0 : 1;
}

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
