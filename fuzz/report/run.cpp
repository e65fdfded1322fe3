#include "fuzz/report/run.h"

#include <fmt/format.h>

#include "fuzz/corpus/files.h"
#include "fuzz/report/html.h"

namespace sf::report {

using runner::RunRecord;

Run run_in(const runner::Folder& folder, std::string program) {
  Run run{.folder = folder.path(),
          .program = std::move(program),
          .records = folder.records(),
          .history = folder.history()};
  if (run.records.empty())
    throw runner::InputError(folder.path().string() + ": no run has left its run.json there");
  runner::Records records = run.records;
  RunRecord& own = records.front();
  if (!own.merged && own.shards > 1 &&
      std::ranges::count(records, own.command, &RunRecord::command) == 1) {
    run.records.front().note(fmt::format("This is shard {}/{} alone.", own.shard, own.shards));
    own.shard = own.shards = 1;
    own.devices.clear();
  }
  run.results = joined_results(records);
  std::ranges::move(folder.findings_not_run(records), std::back_inserter(run.results));
  std::erase_if(run.history, [&](const RunRecord& earlier) {
    return std::ranges::count(run.records, earlier.night, &RunRecord::night) > 0;
  });
  return run;
}

void remove_report(const runner::Folder& folder) {
  for (const char* name : {"results.json", "junit.xml", "summary.md", "report.html"}) {
    runner::remove_old_output(folder.path() / name);
  }
}

void write_report(const Run& run, const Digest& digest) {
  remove_report(runner::Folder(run.folder));
  runner::write_file(run.folder / "results.json", json_report(run));
  runner::write_file(run.folder / "junit.xml", junit_report(run));
  runner::write_file(run.folder / "summary.md", markdown_summary(digest));
  runner::write_file(run.folder / "report.html", html_page(digest));
}

}  // namespace sf::report
