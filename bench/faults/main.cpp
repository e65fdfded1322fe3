// `bench faults [PREFIX] [--seeds N] [--json FILE]`: how soon the contracts find each planted
// fault.
#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "bench/faults/catalog.h"
#include "bench/faults/planted.h"
#include "bench/faults/race.h"
#include "bench/table.h"
#include "fuzz/aten/aten_backend.h"
#include "fuzz/property/registry.h"
#include "fuzz/report/progress.h"
#include "fuzz/search/search.h"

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
  runner::Settings settings{.seed = seed, .fail_fast = true, .explain_time = runner::Seconds(0)};
  if (!shrink) settings.shrink_time = {};
  runner::WorkerPool pool(runner::registered_properties(), settings);
  const runner::Corpus no_known_faults;
  runner::RunHistory history;
  for (const int64_t cases : {int64_t{250}, int64_t{2500}, most_cases}) {
    for (std::string& property : properties) {
      const auto check = runner::random_search({pool, no_known_faults, history}, property);
      check->advance({.cases = cases});
      runner::Result result = check->result();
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
  std::vector<std::string> properties =
      runner::select_properties(runner::registered_properties(), {fault.domain + "/aten"},
                                [](const std::string&) { return true; });
  std::vector<int64_t> calls;
  std::string minimum;
  for (int seed = 0; seed < seeds; ++seed) {
    progress.on_progress("seed", seed);
    const std::optional<Found> found = search(properties, seed, minimum.empty());
    if (!found) continue;
    calls.push_back(found->finding.to_find.calls);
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

std::vector<Row> measure_all(const std::string& prefix, int seeds) {
  runner::set_backend(aten::backend());
  std::vector<Fault> faults = read_faults(SHAPEFUZZ_FAULT_CATALOG);
  std::erase_if(faults, [&](const Fault& fault) { return !fault.id.starts_with(prefix); });
  report::Progress progress;
  std::vector<Row> rows;
  for (const Fault& fault : faults) {
    progress.on_subject(rows.size(), faults.size(), fault.id);
    rows.push_back(measure(fault, seeds, progress));
  }
  return rows;
}

}  // namespace
}  // namespace sf::bench

int main(int argc, char** argv) {
  sf::bench::RaceOptions race;
  std::optional<int> seeds;
  bool is_shallow = false;
  std::string json_path;
  CLI::App app(
      "Counts the calls to find one-line mistakes in the correct targets, and times `fuzz` against "
      "`check` on deep faults.");
  app.add_option("PREFIX", race.prefix,
                 "Only the faults whose names start so, such as collate or deep");
  app.add_option("--seeds", seeds, "Seeds for each fault (default: 20, and 10 for a deep one)")
      ->check(CLI::PositiveNumber);
  app.add_option("--seconds", race.seconds, "For each search of a deep fault (default: 30)")
      ->check(CLI::PositiveNumber);
  app.add_flag("--shallow", is_shallow, "Leave out the deep faults, which take most of the time");
  app.add_option("--json", json_path, "Also write the table as JSON");
  try {
    app.parse(argc, argv);
    race.seeds = seeds.value_or(race.seeds);
    std::vector<sf::bench::Row> rows = sf::bench::measure_all(race.prefix, seeds.value_or(20));
    if (!is_shallow) std::ranges::move(race_for_deep_faults(race), std::back_inserter(rows));
    if (!rows.empty()) return publish(rows, json_path);
    fmt::print(stderr, "bench: no fault's name starts with \"{}\"\n", race.prefix);
    return 2;
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  } catch (const std::runtime_error& error) {
    fmt::print(stderr, "bench: {}\n", error.what());
    return 3;
  }
}
