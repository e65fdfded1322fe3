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

}  // namespace sf::bench
