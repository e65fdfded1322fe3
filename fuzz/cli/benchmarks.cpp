// The kernel benchmarks of a night.
#include <fmt/format.h>

#include "fuzz/cli/verbs.h"
#include "fuzz/corpus/files.h"
#include "fuzz/corpus/json.h"
#include "fuzz/workers/process.h"

namespace sf::cli {
namespace {

namespace fs = std::filesystem;

void add_error(runner::RunRecord& record, const std::string& name, const std::string& reason) {
  record.put({.id = "benchmark " + name, .status = runner::Status::error, .reason = reason});
}

void read_rows(const fs::path& file, runner::RunRecord& record) {
  const runner::Json table = runner::parse_json(runner::read_file(file));
  for (const runner::Json& row : table.at("rows")) {
    const std::string unit = row.at("unit");
    if (unit == "x" || unit == "%") {
      record.ratios.push_back(
          {row.at("name"), row.at("value"), unit, row.value("worse", false), row.at("remark")});
    } else if (unit.empty() && row.at("met") == false) {
      add_error(record, row.at("name"), row.at("remark"));
    }
  }
}

void run_on(const std::string& device, const fs::path& program, const runner::Folder& folder,
            const Options& options, runner::RunRecord& record) {
  const fs::path stem = folder.path() / "benchmarks" / device;
  const auto file = [&](const char* ending) { return fs::path(stem) += ending; };
  // Tonight's stay apart from the baseline until the next night, which a resumed night is not.
  const fs::path tonight = file(("." + record.night + ".json").c_str());
  const fs::path baseline = file(".baseline");
  fs::create_directories(stem.parent_path());
  for (const fs::directory_entry& entry : fs::directory_iterator(stem.parent_path())) {
    const fs::path& path = entry.path();
    if (path != tonight && path.extension() == ".json" &&
        path.string().starts_with(file(".").string())) {
      fs::rename(path, baseline);
    }
  }
  fs::remove(tonight);

  std::string log;
  runner::Command command{
      program,
      {program, "--device", device, "--json", tonight, "--benchmark_filter=-^sweep/"},
      [&](std::string_view text) { log += text; }};
  if (fs::exists(baseline)) command.words.insert(command.words.end(), {"--baseline", baseline});
  // A short run should not spend most of its time here.
  if (*options.settings.time < runner::Seconds(600))
    command.words.emplace_back("--benchmark_repetitions=5");
  fmt::print(options.text_out(), "Benchmarking on {}\n", device);
  const int status = run_command(command);
  runner::write_file(file(".log"), log);
  if (runner::was_interrupted()) return;
  if (status <= 1 && fs::exists(tonight)) {
    read_rows(tonight, record);
  } else {
    // Or a baseline that it refuses would stay for every night to come.
    if (status == 2) fs::remove(baseline);
    add_error(record, device,
              fmt::format("ended with status {}; see {}", status, file(".log").string()));
  }
}

}  // namespace

void run_benchmarks(const Invocation& invocation, const runner::Folder& folder,
                    runner::RunRecord& record) {
  const Options& options = invocation.options;
  if (invocation.program.benchmarks.empty() || options.no_benchmarks || record.shard != 1) return;
  const fs::path program = sibling_program("").replace_filename(invocation.program.benchmarks);
  if (!fs::exists(program)) {
    record.note("No benchmark ran: " + invocation.program.benchmarks + " is not built.");
    return;
  }
  record.ratios.clear();
  for (const runner::DeviceWork& work : record.devices) {
    if (!runner::device_named(work.device).is_simulated)
      run_on(work.device, program, folder, options, record);
  }
}

}  // namespace sf::cli
