// `bench peers [NAME...]`: shapefuzz against Hypothesis and plain RapidCheck.
#include <ATen/Parallel.h>
#include <CLI/CLI.hpp>
#include <fmt/format.h>
#include <sys/resource.h>

#include "bench/peers/sides.h"
#include "fuzz/aten/aten_backend.h"

namespace {

using namespace sf::bench;

/// One of the faults is a deprecated call.
class NoWarnings final : public c10::WarningHandler {
  void process(const c10::Warning& /*warning*/) override {}
};

/// Leaves the problems that are named, or all if none is.
void select(Plan& plan, const std::vector<std::string>& names) {
  for (const std::string& name : names) {
    if (std::ranges::count(plan.challenges, name, &Challenge::name) == 0 &&
        std::ranges::count(plan.faults, name, &Fault::name) == 0) {
      throw CLI::ValidationError(name, "there is no such challenge or fault");
    }
  }
  const auto is_left_out = [&](const auto& problem) {
    return !names.empty() && std::ranges::count(names, problem.name) == 0;
  };
  std::erase_if(plan.challenges, is_left_out);
  std::erase_if(plan.faults, is_left_out);
}

}  // namespace

int main(int argc, char** argv) {
  Plan plan{.challenges = challenges(), .faults = faults()};
  std::vector<std::string> names;
  std::string json_path;
  bool check_only = false;
  CLI::App app("Runs shapefuzz, Hypothesis and RapidCheck on the same faults.");
  app.option_defaults()->always_capture_default();
  app.add_option("name", names, "Only these challenges and faults");
  app.add_option("--seeds", plan.own.seeds, "For shapefuzz")->check(CLI::PositiveNumber);
  app.add_option("--peer-seeds", plan.peers.seeds, "For the peers; 0 leaves them out")
      ->check(CLI::NonNegativeNumber);
  app.add_option("--peer-cases", plan.peers.cases, "The most that a peer's seed may search")
      ->check(CLI::PositiveNumber);
  app.add_option("--passing-cases", plan.passing_cases, "To time Hypothesis on; 0 times nothing")
      ->check(CLI::NonNegativeNumber);
  app.add_option("--json", json_path, "Also write the last table as JSON");
  app.add_flag("--check-only", check_only, "Judge only the minima, and not how the peers did");
  try {
    app.parse(argc, argv);
    select(plan, names);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }

  // Children are forked, which a pool of threads would not survive, and some are meant to abort.
  at::set_num_threads(1);
  const rlimit no_core_files{};
  setrlimit(RLIMIT_CORE, &no_core_files);
  sf::runner::set_backend(sf::aten::backend());
  NoWarnings quiet;
  const c10::WarningUtils::WarningHandlerGuard guard(&quiet);
  std::vector<Row> rows;
  try {
    for (const auto compare : {shrink_challenges, find_faults, time_passing_cases}) {
      std::ranges::move(compare(plan), std::back_inserter(rows));
    }
  } catch (const std::exception& error) {
    fmt::print(stderr, "bench: {}\n", error.what());
    return 3;
  }
  if (check_only)
    std::erase_if(rows, [](const Row& row) { return !row.name.ends_with("minimum"); });
  return publish(rows, json_path);
}
