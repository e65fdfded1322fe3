#include "bench/faults/race.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <iterator>
#include <thread>

#include "bench/estimate.h"
#include "fuzz/corpus/corpus.h"
#include "fuzz/workers/process.h"

namespace sf::bench {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

constexpr double goal_ratio = 10;
constexpr double goal_percent = 97;

std::vector<pid_t> children_of(pid_t process) {
  std::ifstream list(fmt::format("/proc/{0}/task/{0}/children", process));
  return {std::istream_iterator<pid_t>(list), {}};
}

/// Its own, and that of the children that it has waited for.
double own_seconds(pid_t process) {
  std::ifstream status(fmt::format("/proc/{}/stat", process));
  std::string field;
  std::getline(status, field, ')');
  constexpr int fields_before_times = 11;
  for (int skipped = 0; skipped < fields_before_times; ++skipped) status >> field;
  double ticks = 0;
  double part = 0;
  for (int count = 0; count < 4 && status >> part; ++count) ticks += part;
  return ticks / static_cast<double>(sysconf(_SC_CLK_TCK));
}

double seconds_with_workers(pid_t process) {
  double seconds = own_seconds(process);
  for (const pid_t child : children_of(process)) seconds += seconds_with_workers(child);
  return seconds;
}

bool has_saved_a_failure(const fs::path& out) {
  std::error_code error;
  for (fs::recursive_directory_iterator file(out / "findings", error), end; !error && file != end;
       file.increment(error)) {
    if (file->path().extension() == ".json") return true;
  }
  return false;
}

/// In processor time, from the start of the first worker until a failure is saved, which is before
/// it is shrunk. With one job and from an empty working corpus. Infinite if the time ran out.
double seconds_to_find(const runner::CaseFile& fault, const std::string& verb, int seed,
                       double limit) {
  const fs::path out = fs::temp_directory_path() / fmt::format("shapefuzz-race-{}", getpid());
  const fs::path program = fs::read_symlink("/proc/self/exe").replace_filename("deep-faults");
  Words words = {program,
                 verb,
                 fault.property,
                 "--no-explain",
                 "--fail-fast",
                 "--jobs=1",
                 "--time=24h",
                 "--out",
                 out,
                 fmt::format("--seed={}", seed)};
  if (std::ranges::count(fault.requirements, "simt") > 0) words.emplace_back("--device=simt");
  fs::remove_all(out);
  double seconds = 0;
  {
    runner::Process search(fork, [&](int /*socket*/, int output) {
      dup2(output, STDOUT_FILENO);
      dup2(output, STDERR_FILENO);
      runner::become(program, words);
    });
    std::optional<double> start;
    while (!has_saved_a_failure(out) && seconds <= limit) {
      if (search.ended() && !has_saved_a_failure(out))
        throw std::runtime_error(fault.property + ": " + search.output());
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
      if (!start && !children_of(search.id()).empty()) start = own_seconds(search.id());
      if (start) seconds = std::max(seconds, seconds_with_workers(search.id()) - *start);
    }
  }
  std::error_code ignored;
  fs::remove_all(out, ignored);
  constexpr double one_tick = 0.01;
  return seconds > limit ? HUGE_VAL : std::max(seconds, one_tick);
}

/// A search that found nothing counts as the limit, which can only flatter it.
struct Median {
  double seconds = 0;
  int64_t found = 0;
};

Median median_for(const runner::CaseFile& fault, const std::string& verb,
                  const RaceOptions& options) {
  std::vector<double> times(options.seeds);
  for (int seed = 0; seed < options.seeds; ++seed)
    times[seed] = seconds_to_find(fault, verb, seed, options.seconds);
  const int64_t missed = std::ranges::count(times, HUGE_VAL);
  std::ranges::replace(times, HUGE_VAL, options.seconds);
  return {median_of(times), options.seeds - missed};
}

Row row_with_goal(std::string name, double value, std::string unit, double goal,
                  std::string remark) {
  return {.name = std::move(name),
          .value = value,
          .unit = std::move(unit),
          .goal = goal,
          .met = value >= goal,
          .remark = std::move(remark)};
}

}  // namespace

std::vector<Row> race_for_deep_faults(const RaceOptions& options) {
  std::vector<Row> rows;
  std::vector<double> ratios;
  double found = 0;
  for (const runner::CaseFile& fault : runner::read_cases(SHAPEFUZZ_FAULT_CATALOG "/deep/cases")) {
    if (!fault.property.starts_with(options.prefix)) continue;
    fmt::print(stderr, "racing for {}\n", fault.property);
    const Median random = median_for(fault, "check", options);
    const Median guided = median_for(fault, "fuzz", options);
    ratios.push_back(random.seconds / guided.seconds);
    found += static_cast<double>(guided.found);
    rows.push_back(
        {.name = fs::path(fault.property).parent_path(),
         .value = ratios.back(),
         .unit = "x",
         .met = true,
         .remark = fmt::format("{:.3g} s, on {} seeds; check {:.3g} s, on {}", guided.seconds,
                               guided.found, random.seconds, random.found)});
  }
  if (rows.empty()) return rows;
  const double searches = static_cast<double>(ratios.size()) * options.seeds;
  rows.push_back(row_with_goal("deep/found", 100 * found / searches, "%", goal_percent,
                               "of the searches by fuzz"));
  rows.push_back(
      row_with_goal("deep/median", median_of(ratios), "x", goal_ratio, "sooner than check"));
  return rows;
}

}  // namespace sf::bench
