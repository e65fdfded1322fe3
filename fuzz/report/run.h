// How a run is shown. printer.h is the terminal, and text.h its words. The files are made from a
// `Run`: start reading at `digest_of`, from which the page and the summary are written.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "fuzz/report/digest.h"
#include "fuzz/run/folder.h"

namespace sf::report {

struct Run {
  std::filesystem::path folder;
  /// The shell words that start the program, for the commands that replay.
  std::string program;
  runner::Records records;
  std::vector<runner::Result> results;
  /// The records of earlier nights.
  runner::Records history;
};

/// The last run in a folder. Throws runner::InputError if it has had none.
Run run_in(const runner::Folder& folder, std::string program);

/// A run that is killed, or meets a full disk, must not leave an earlier run's report on show.
void remove_report(const runner::Folder& folder);
/// The page, the XML, the Markdown and the JSON, into the run's folder.
void write_report(const Run& run, const Digest& digest);

Digest digest_of(const Run& run);
std::vector<Plot> coverage_plots(const Run& run);
std::vector<Plot> benchmark_plots(const Run& run);

std::string replay_command(const Run& run, const runner::Finding& finding);

/// What `--json` writes: docs/formats.md.
std::string json_report(const Run& run);
std::string junit_report(const Run& run);
std::string markdown_summary(const Digest& digest);

}  // namespace sf::report
