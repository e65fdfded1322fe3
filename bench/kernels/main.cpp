// `bench kernels [OPTION...] [Google Benchmark's flags]`
#include <ATen/Parallel.h>
#include <CLI/CLI.hpp>
#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include <algorithm>

#include "bench/kernels/workload.h"
#include "bench/table.h"
#include "fuzz/aten/aten_backend.h"
#include "fuzz/corpus/files.h"
#include "fuzz/property/errors.h"

namespace sf::bench {
namespace {

struct Options {
  std::string device = "cpu";
  int threads = at::get_num_threads();
  bool check_only = false;
  bool compiled = false;
  std::string json_path;
  std::string baseline_path;
};

CLI::App& parser() {
  static CLI::App app("Times the fused kernels beside LibTorch.", "bench kernels");
  return app;
}

void declare(Options& options) {
  CLI::App& app = parser();
  app.add_option("--device", options.device, "cpu or cuda")->check(CLI::IsMember({"cpu", "cuda"}));
  app.add_option("--threads", options.threads, "For the kernels and LibTorch alike")
      ->check(CLI::Range(1, 4096))
      ->capture_default_str();
  app.add_flag("--compiled", options.compiled,
               "Also time torch.compile, which first takes minutes to compile");
  app.add_option("--json", options.json_path, "Also write the table as JSON");
  auto* baseline = app.add_option("--baseline", options.baseline_path,
                                  "Flag ratios that are worse than in this file from --json");
  app.add_flag("--check-only", options.check_only, "Check every result, and time nothing")
      ->excludes(baseline);
}

void print_help() {
  fmt::print("{}\nGoogle Benchmark's flags pass through:\n", parser().help());
  benchmark::PrintDefaultHelp();
}

int run(const Options& options) {
  Baseline baseline;
  if (!options.baseline_path.empty()) baseline = read_baseline(options.baseline_path);
  runner::set_backend(aten::backend());
  runner::open_device(runner::device_named(options.device, "--device"));
  at::set_num_threads(options.threads);
  benchmark::AddCustomContext("device", options.device);
  benchmark::AddCustomContext("threads", std::to_string(options.threads));

  const bool is_gpu = options.device == "cuda";
  register_entries(is_gpu, options.check_only, options.compiled);
  const Timings timings = run_registered();
  if (timings.seconds.empty() && timings.errors.empty()) return 2;
  std::vector<Row> rows;
  if (options.check_only) {
    rows = {{.name = "right", .value = static_cast<double>(timings.seconds.size())}};
  } else {
    rows = rows_of(timings, is_gpu);
  }
  // A ratio on one device says nothing of the other's.
  for (Row& row : rows) row.name = options.device + "/" + row.name;
  if (!baseline.empty()) flag_regressions(rows, baseline);
  for (const auto& [name, error] : timings.errors) {
    rows.push_back({.name = options.device + "/" + name, .met = false, .remark = error});
  }
  return publish(rows, options.json_path);
}

}  // namespace
}  // namespace sf::bench

int main(int argc, char** argv) {
  // Short repetitions in random order spread a slow spell of the machine over both sides of a
  // ratio. The user's flags come later, and win.
  // On a GPU the flush before each iteration is not timed, so a time would mean thousands of them.
  const bool is_cuda = std::any_of(argv, argv + argc, [](std::string_view word) {
    return word == "cuda" || word == "--device=cuda";
  });
  std::vector<std::string> defaults = {
      "--benchmark_repetitions=15",
      is_cuda ? "--benchmark_min_time=20x" : "--benchmark_min_time=0.03s",
      "--benchmark_enable_random_interleaving=true"};
  std::vector<char*> arguments(argv, argv + argc);
  for (std::string& flag : defaults) arguments.insert(arguments.begin() + 1, flag.data());
  int count = static_cast<int>(arguments.size());
  arguments.push_back(nullptr);

  sf::bench::Options options;
  sf::bench::declare(options);
  benchmark::SetDefaultTimeUnit(benchmark::kMillisecond);
  benchmark::Initialize(&count, arguments.data(), sf::bench::print_help);
  try {
    sf::bench::parser().parse(count, arguments.data());
    return sf::bench::run(options);
  } catch (const CLI::ParseError& error) {
    return sf::bench::parser().exit(error) == 0 ? 0 : 2;
  } catch (const sf::runner::BadFile& error) {
    fmt::print(stderr, "bench: --baseline {}\n", error.what());
    return 2;
  } catch (const sf::runner::CannotRun& error) {
    fmt::print(stderr, "bench: {}\n", error.what());
    return 3;
  }
}
