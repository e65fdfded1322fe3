// A run from inside another program's test. `run_in_test` serves GoogleTest and Python alike;
// find.cpp holds what shapefuzz/find.h declares.
#pragma once

#include "fuzz/run/run.h"

namespace sf::embed {

struct TestOptions {
  runner::Settings settings;
  /// The folders of kept cases.
  std::vector<std::string> corpus;
  /// Whether a kept case of a property that this search does not have can never run. It gives the
  /// advice for such a case, and nothing for one that another test may run.
  std::function<std::string(const std::string& property)> why_lost = [](const std::string&) {
    return "";
  };
  /// Its targets have other properties too, which the corpus may hold cases for.
  bool is_a_selection = false;
  /// Which to search; empty for all.
  std::vector<std::string> patterns;
};

/// Unless there is a new finding, it throws InputError for a stale case and CannotRun for a
/// property without a verdict. It also throws InputError for bad options.
runner::RunResult run_in_test(runner::Properties properties, const TestOptions& options);

/// Asks the driver, and so also sees CUDA calls that were not LibTorch's. It starts nothing.
bool has_started_cuda();
/// Whether it is what autograd or CUDA says in a fork of a process that has started them.
bool is_error_of_a_fork(std::string_view message);

}  // namespace sf::embed
