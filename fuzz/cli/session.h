// What every verb that runs cases shares: the supervisor, saving findings and reporting.
#pragma once

#include <cstdio>
#include <string>
#include <vector>

#include "fuzz/cli/options.h"
#include "fuzz/report/progress.h"
#include "fuzz/report/text.h"
#include "fuzz/runner/supervisor.h"

namespace sf::cli {

enum ExitStatus : uint8_t {
  nothing_new = 0,
  found_something = 1,
  bad_input = 2,
  could_not_run = 3
};

class Session {
 public:
  /// `program` is how the user started us, for the commands that a finding prints.
  Session(const Options& options, const std::string& program);

  runner::Supervisor& supervisor() { return supervisor_; }
  void begin(size_t position, size_t total, std::string_view subject);
  /// Saves the findings that have no file yet, and prints the result.
  void add(runner::Result result);
  /// Prints the summary and writes the JSON. `unit` is what a result stands for.
  ExitStatus finish(std::string_view unit);

 private:
  void save(const std::string& property, runner::Finding& finding) const;

  const Options& options_;
  /// Standard error when the JSON takes standard output.
  std::FILE* text_out_;
  report::ResultWriter writer_;
  report::Progress progress_;
  runner::Supervisor supervisor_;
  runner::Clock::time_point start_ = runner::Clock::now();
  std::vector<runner::Result> results_;
};

}  // namespace sf::cli
