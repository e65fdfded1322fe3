#include "bench/faults/race.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <future>
#include <thread>

#include "bench/estimate.h"
#include "fuzz/corpus/corpus.h"
#include "fuzz/corpus/files.h"
#include "fuzz/corpus/json.h"
#include "fuzz/workers/process.h"

namespace sf::bench {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

constexpr double goal = 5;
const std::array<Words, 3> searches = {Words{"check", "--no-explain"},
                                       Words{"fuzz", "--no-explain"},
                                       Words{"fuzz", "--no-explain", "--no-shape-counters"}};

/// On one core and from an empty working corpus. Infinite if the time ran out.
double seconds_to_find(const runner::CaseFile& fault, Words words, int seed, double limit) {
  const fs::path out =
      fs::temp_directory_path() / fmt::format("shapefuzz-race-{}-{}", getpid(), seed);
  fs::create_directories(out);
  const fs::path program = fs::read_symlink("/proc/self/exe").replace_filename("deep-faults");
  words.insert(words.begin(), program);
  words.insert(words.end(),
               {fault.property, "--fail-fast", "--jobs=1", fmt::format("--seed={}", seed),
                fmt::format("--time={}s", limit), "--out", out, "--json", out / "results.json"});
  if (std::ranges::count(fault.requirements, "simt") > 0) words.emplace_back("--device=simt");
  std::string log;
  if (runner::run_command({program, words, [&](std::string_view text) { log += text; }}) > 1) {
    throw std::runtime_error(fault.property + ": " + log);
  }
  const runner::Json results = runner::parse_json(runner::read_file(out / "results.json"));
  fs::remove_all(out);
  const runner::Json& findings = results["results"][0]["findings"];
  return findings.empty() ? HUGE_VAL : findings[0]["seconds_to_find"].get<double>();
}

/// A search that found nothing counts as the limit, which can only flatter it.
struct Median {
  double seconds = 0;
  int64_t found = 0;
};

Median median_for(const runner::CaseFile& fault, const Words& words, const RaceOptions& options) {
  std::vector<double> times(options.seeds);
  std::atomic<int> next = 0;
  std::vector<std::future<void>> cores(std::max(std::thread::hardware_concurrency(), 1U));
  for (std::future<void>& core : cores) {
    core = std::async(std::launch::async, [&] {
      for (int seed = next++; seed < options.seeds; seed = next++) {
        times[seed] = seconds_to_find(fault, words, seed, options.seconds);
      }
    });
  }
  for (std::future<void>& core : cores) core.get();
  const int64_t missed = std::ranges::count(times, HUGE_VAL);
  std::ranges::replace(times, HUGE_VAL, options.seconds);
  return {median_of(times), options.seeds - missed};
}

Row ratio_row(std::string name, double ratio, std::string remark, bool has_goal) {
  return {.name = std::move(name),
          .value = ratio,
          .unit = "x",
          .goal = has_goal ? std::optional(goal) : std::nullopt,
          .met = !has_goal || ratio >= goal,
          .remark = std::move(remark)};
}

}  // namespace

std::vector<Row> race_for_deep_faults(const RaceOptions& options) {
  std::vector<Row> rows;
  std::array<std::vector<double>, 2> ratios;
  const std::array<std::string, 2> names = {"/fuzz", "/fuzz_without_shape_counters"};
  for (const runner::CaseFile& fault : runner::read_cases(SHAPEFUZZ_FAULT_CATALOG "/deep/cases")) {
    if (!fault.property.starts_with(options.prefix)) continue;
    fmt::print(stderr, "racing for {}\n", fault.property);
    const Median random = median_for(fault, searches[0], options);
    for (size_t mode = 0; mode < ratios.size(); ++mode) {
      const Median guided = median_for(fault, searches.at(mode + 1), options);
      ratios.at(mode).push_back(random.seconds / guided.seconds);
      rows.push_back(ratio_row(
          fs::path(fault.property).parent_path().string() + names.at(mode), ratios.at(mode).back(),
          fmt::format("{:.3g} s, on {} seeds; check {:.3g} s, on {}", guided.seconds, guided.found,
                      random.seconds, random.found),
          /*has_goal=*/mode == 0));
    }
  }
  for (size_t mode = 0; mode < ratios.size() && !rows.empty(); ++mode) {
    rows.push_back(ratio_row("deep/median" + names.at(mode), median_of(ratios.at(mode)),
                             "sooner than check", /*has_goal=*/mode == 0));
  }
  return rows;
}

}  // namespace sf::bench
