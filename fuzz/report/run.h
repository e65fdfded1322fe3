// A whole run, and the files that are written about it.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "fuzz/record/part.h"
#include "fuzz/report/digest.h"

namespace sf::report {

struct Run {
  std::filesystem::path folder;
  /// The shell words that start the program, for the commands that replay.
  std::string program;
  std::vector<record::Part> parts;
  std::vector<record::Result> results;
  /// The parts of earlier nights.
  std::vector<record::Part> history;
};

Digest digest_of(const Run& run);
std::vector<Plot> coverage_plots(const Run& run);
std::vector<Plot> benchmark_plots(const Run& run);

std::string replay_command(const Run& run, const record::Finding& finding);

/// What `--json` writes: docs/formats.md.
std::string json_report(const Run& run);
std::string junit_report(const Run& run);
std::string markdown_summary(const Digest& digest);

}  // namespace sf::report
