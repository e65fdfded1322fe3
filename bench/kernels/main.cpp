// `bench kernels [--json FILE] [Google Benchmark's flags]`
#include <CLI/CLI.hpp>
#include <benchmark/benchmark.h>

#include <iostream>

#include "bench/table.h"
#include "fuzz/aten/aten_backend.h"

namespace {

/// Shows Google Benchmark's own output as it comes, and keeps a row for each run.
class RowReporter final : public benchmark::ConsoleReporter {
 public:
  RowReporter() : ConsoleReporter(OO_None) { SetOutputStream(&std::cerr); }

  void ReportRuns(const std::vector<Run>& runs) override {
    ConsoleReporter::ReportRuns(runs);
    for (const Run& run : runs) {
      rows_.push_back({.name = run.benchmark_name(),
                       .value = run.GetAdjustedRealTime(),
                       .unit = benchmark::GetTimeUnitString(run.time_unit),
                       .met = run.skip_message.empty(),
                       .remark = run.skip_message});
    }
  }

  const std::vector<sf::bench::Row>& rows() const { return rows_; }

 private:
  std::vector<sf::bench::Row> rows_;
};

}  // namespace

int main(int argc, char** argv) {
  benchmark::SetDefaultTimeUnit(benchmark::kMillisecond);
  benchmark::Initialize(&argc, argv);
  std::string json_path;
  CLI::App app("Times the kernels. Google Benchmark's flags pass through.");
  app.add_option("--json", json_path, "Also write the table as JSON");
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }
  sf::aten::backend().open("cpu");
  RowReporter reporter;
  if (benchmark::RunSpecifiedBenchmarks(&reporter) == 0) return 2;
  return sf::bench::publish(reporter.rows(), json_path);
}
