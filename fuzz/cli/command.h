// The command line: it turns arguments into RunOptions, and presents the result. Start reading at
// `run_command_line` in command.cpp. options.h parses, and verbs.h has a function for each verb.
#pragma once

#include <filesystem>

#include "fuzz/property/backend.h"
#include "fuzz/report/issue.h"
#include "fuzz/run/run.h"

namespace sf::cli {

/// The parts that a program of properties was built with.
struct Program {
  std::function<runner::Properties()> properties = runner::registered_properties;
  /// See RunOptions::tests.
  std::map<std::string, runner::Test> tests;
  /// Null for properties that use no tensor library.
  runner::Backend* backend = nullptr;
  /// Its fuzzer and its host, and the command that starts it if that is not `argv[0]`.
  runner::Settings settings{.command = ""};
  /// Whether this is the program that ends in "-simt".
  bool has_simt = false;
  /// Unless `--corpus` names one. Cases are added to the first.
  std::vector<std::string> corpus = {"corpus"};
  /// For `nightly`: the properties that launch CUDA kernels, and the benchmark program that lies
  /// beside this one. Empty for none.
  std::string simt_pattern;
  std::string benchmarks;
  /// For `repro --issue`, where the function under test can be named. `run_again` runs the
  /// result's one finding in a new worker.
  std::function<report::Reproducer(const runner::Result&, const std::function<void()>& run_again)>
      reproduce;

  bool is_python() const { return settings.host != nullptr; }
};

/// Returns the exit status.
int run_command_line(const std::vector<std::string>& words, const Program& program);

/// This program as it is built with the ending "", "-fuzz" or "-simt". It may not exist.
std::filesystem::path sibling_program(std::string_view ending);

}  // namespace sf::cli
