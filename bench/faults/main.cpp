// `bench faults [PREFIX] [--seeds N] [--json FILE]`: how soon the contracts find each planted
// fault.
#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "bench/faults/catalog.h"
#include "bench/faults/planted.h"
#include "bench/table.h"
#include "fuzz/aten/aten_backend.h"
#include "fuzz/report/progress.h"
#include "fuzz/runner/registry.h"
#include "fuzz/runner/supervisor.h"

namespace sf::bench {
namespace {

/// For each property. The correct targets pass this many.
constexpr int64_t most_cases = 20000;

struct Found {
  std::string property;
  runner::Finding finding;
};

/// Searches the properties side by side, on growing budgets. The one that finds the fault moves to
/// the front, for the next seed.
std::optional<Found> search(std::vector<std::string>& properties, uint64_t seed, bool shrink) {
  runner::Settings settings{.seed = seed};
  if (!shrink) settings.shrink_time = {};
  runner::Supervisor supervisor(settings);
  for (const int64_t cases : {int64_t{250}, int64_t{2500}, most_cases}) {
    for (std::string& property : properties) {
      runner::Result result =
          supervisor.check(property, {.cases = cases, .ends_at_first_failure = true}, {});
      if (result.findings.empty()) continue;
      std::swap(property, properties.front());
      return Found{properties.front(), std::move(result.findings.front())};
    }
  }
  return std::nullopt;
}

std::string minimum_text(const Found& found) {
  const runner::Failure& failure = found.finding.failure;
  std::string text =
      fmt::format("{} ({}):", found.property.substr(found.property.rfind('/') + 1), failure.cause);
  for (const auto& row : found.finding.shown.rows) {
    text += fmt::format(" {} {};", row.name, row.type.empty() ? row.text : row.type);
  }
  std::ranges::replace(text, '\n', ' ');
  text.pop_back();
  return text;
}

Row measure(const Fault& fault, int seeds, report::Progress& progress) {
  active_fault = fault.id;
  std::vector<std::string> properties = runner::select_properties({fault.domain + "/aten"});
  std::vector<int64_t> calls;
  std::string minimum;
  for (int seed = 0; seed < seeds; ++seed) {
    progress.update("seed", seed);
    const std::optional<Found> found = search(properties, seed, minimum.empty());
    if (!found) continue;
    calls.push_back(found->finding.calls_to_find);
    if (minimum.empty()) minimum = minimum_text(*found);
  }
  Row row{.name = fault.id,
          .value = static_cast<double>(calls.size()),
          .unit = "seeds",
          .goal = seeds,
          .met = std::ssize(calls) == seeds};
  std::ranges::sort(calls);
  if (!calls.empty()) {
    row.remark = fmt::format("{:>5} calls, at worst {:>5}  {}", calls[calls.size() / 2],
                             calls.back(), minimum);
  }
  return row;
}

int run(const std::string& prefix, int seeds, const std::string& json_path) {
  std::vector<Fault> faults = read_faults(SHAPEFUZZ_FAULT_CATALOG);
  std::erase_if(faults, [&](const Fault& fault) { return !fault.id.starts_with(prefix); });
  if (faults.empty()) {
    fmt::print(stderr, "bench: no fault's name starts with \"{}\"\n", prefix);
    return 2;
  }
  runner::set_backend(aten::backend());
  report::Progress progress;
  std::vector<Row> rows;
  for (const Fault& fault : faults) {
    progress.begin(rows.size(), faults.size(), fault.id);
    rows.push_back(measure(fault, seeds, progress));
  }
  progress.clear();
  return publish(rows, json_path);
}

}  // namespace
}  // namespace sf::bench

int main(int argc, char** argv) {
  std::string prefix;
  int seeds = 20;
  std::string json_path;
  CLI::App app(
      "Plants one-line mistakes in the correct targets, and counts the calls to find each.");
  app.add_option("PREFIX", prefix, "Only the faults whose names start so");
  app.add_option("--seeds", seeds, "Seeds for each fault (default: 20)")
      ->check(CLI::PositiveNumber);
  app.add_option("--json", json_path, "Also write the table as JSON");
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }
  return sf::bench::run(prefix, seeds, json_path);
}
