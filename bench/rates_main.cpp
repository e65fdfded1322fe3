// The `main` of `bench engine` and of simt-launches: [--json FILE] [Google Benchmark's flags]
#include <CLI/CLI.hpp>
#include <benchmark/benchmark.h>

#include <iostream>

#include "bench/table.h"

namespace {

/// Keeps a row for each run: its counter `rate`, which must reach its counter `goal` if it has one.
class RateReporter final : public benchmark::ConsoleReporter {
 public:
  RateReporter() : ConsoleReporter(OO_None) { SetOutputStream(&std::cerr); }

  void ReportRuns(const std::vector<Run>& runs) override {
    ConsoleReporter::ReportRuns(runs);
    for (const Run& run : runs) {
      if (run.run_type == Run::RT_Aggregate) continue;
      sf::bench::Row& row = rows_.emplace_back(sf::bench::Row{
          .name = run.run_name.function_name, .unit = "/s", .remark = run.report_label});
      if (run.counters.contains("rate")) row.value = run.counters.at("rate");
      if (run.counters.contains("goal")) row.goal = run.counters.at("goal");
      const std::string& error = run.skip_message;
      row.met = error.empty() && row.value >= row.goal.value_or(0);
      if (error.empty()) continue;
      row.remark = error;
      has_error_ = true;
    }
  }

  const std::vector<sf::bench::Row>& rows() const { return rows_; }
  bool has_error() const { return has_error_; }

 private:
  std::vector<sf::bench::Row> rows_;
  bool has_error_ = false;
};

}  // namespace

// simt keeps its tables to the end, by design.
// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" const char* __asan_default_options() { return "detect_leaks=0"; }

int main(int argc, char** argv) {
  benchmark::SetDefaultTimeUnit(benchmark::kMicrosecond);
  benchmark::Initialize(&argc, argv);
  std::string json_path;
  CLI::App app("Times the harness itself. Google Benchmark's flags pass through.");
  app.add_option("--json", json_path, "Also write the table as JSON");
  bool check_only = false;
  app.add_flag("--check-only", check_only, "Judge the results, and not the speed");
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }
  RateReporter reporter;
  if (benchmark::RunSpecifiedBenchmarks(&reporter) == 0) return 2;
  if (check_only) return reporter.has_error() ? 1 : 0;
  return sf::bench::publish(reporter.rows(), json_path);
}
