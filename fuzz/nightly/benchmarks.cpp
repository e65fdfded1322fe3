#include "fuzz/nightly/benchmarks.h"

#include <fmt/format.h>

#include "fuzz/corpus/files.h"
#include "fuzz/corpus/json.h"
#include "fuzz/nightly/child.h"
#include "fuzz/workers/interrupt.h"

namespace sf::nightly {
namespace {

namespace fs = std::filesystem;

void add_error(record::Part& part, const std::string& name, const std::string& reason) {
  part.put({.id = "benchmark " + name, .status = runner::Status::error, .reason = reason});
}

void read_rows(const fs::path& file, record::Part& part) {
  const runner::Json table = runner::parse_json(runner::read_file(file));
  for (const runner::Json& row : table.at("rows")) {
    const std::string unit = row.at("unit");
    if (unit == "x" || unit == "%") {
      part.ratios.push_back(
          {row.at("name"), row.at("value"), unit, row.value("worse", false), row.at("remark")});
    } else if (unit.empty() && row.at("met") == false) {
      add_error(part, row.at("name"), row.at("remark"));
    }
  }
}

void run_on(const std::string& device, const fs::path& program, const record::Folder& folder,
            const cli::Options& options, record::Part& part) {
  const fs::path stem = folder.path() / "benchmarks" / device;
  const auto file = [&](const char* ending) { return fs::path(stem) += ending; };
  // Tonight's stay apart from the baseline until the next night, which a resumed night is not.
  const fs::path tonight = file(("." + part.night + ".json").c_str());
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

  Child child{
      .program = program,
      .arguments = {program, "--device", device, "--json", tonight, "--benchmark_filter=-^sweep/"},
      .log = file(".log")};
  if (fs::exists(baseline)) child.arguments.insert(child.arguments.end(), {"--baseline", baseline});
  // A short run should not spend most of its time here.
  if (*options.time < runner::Seconds(600))
    child.arguments.emplace_back("--benchmark_repetitions=5");
  fmt::print(options.text_out(), "Benchmarking on {}\n", device);
  const int status = run_child(child);
  if (runner::was_interrupted()) return;
  if (status <= 1 && fs::exists(tonight)) {
    read_rows(tonight, part);
  } else {
    // Or a baseline that it refuses would stay for every night to come.
    if (status == 2) fs::remove(baseline);
    add_error(part, device,
              fmt::format("ended with status {}; see {}", status, child.log.string()));
  }
}

}  // namespace

void run_benchmarks(const cli::Invocation& invocation, const record::Folder& folder,
                    record::Part& part) {
  const cli::Options& options = invocation.options;
  if (invocation.program.benchmarks.empty() || options.no_benchmarks || part.shard != 1) return;
  const fs::path program = cli::sibling_program("").replace_filename(invocation.program.benchmarks);
  if (!fs::exists(program)) {
    part.note("No benchmark ran: " + invocation.program.benchmarks + " is not built.");
    return;
  }
  part.ratios.clear();
  for (const record::Lane& lane : part.lanes) {
    if (lane.device != "simt") run_on(lane.device, program, folder, options, part);
  }
}

}  // namespace sf::nightly
