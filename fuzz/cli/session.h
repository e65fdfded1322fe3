// What every verb that runs cases shares: the workers, saving findings and the terminal.
#pragma once

#include <cstdio>
#include <functional>
#include <set>
#include <string>

#include "fuzz/cli/invocation.h"
#include "fuzz/cli/keeper.h"
#include "fuzz/record/part.h"
#include "fuzz/report/progress.h"
#include "fuzz/report/text.h"
#include "fuzz/workers/pool.h"

namespace sf::cli {

class Session {
 public:
  /// From here on, SIGINT and SIGTERM end the work and not the process.
  Session(const Invocation& invocation, const runner::Settings& settings);

  runner::WorkerPool& pool() { return pool_; }
  /// `action` is called many times a second while workers run.
  void on_tick(std::function<void()> action) { on_tick_ = std::move(action); }

  void begin(size_t position, size_t total, std::string_view subject);
  // Both print each finding once, and then throw if one could not be saved.
  void print(runner::Result result);
  void print_new_findings(runner::Result result);

  void print_error(std::string_view message);

  record::Result recorded(const runner::Result& result) const;

 private:
  runner::Settings connected(runner::Settings settings, const Invocation& invocation);

  const Options& options_;
  report::ResultWriter writer_;
  report::Progress progress_;
  FileKeeper keeper_;
  std::function<void()> on_tick_ = [] {};
  std::set<std::string> printed_;
  runner::WorkerPool pool_;
};

}  // namespace sf::cli
