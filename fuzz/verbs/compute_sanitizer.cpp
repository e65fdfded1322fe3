#include "fuzz/verbs/compute_sanitizer.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <sstream>

#include "fuzz/corpus/files.h"
#include "fuzz/nightly/child.h"
#include "fuzz/property/errors.h"
#include "fuzz/report/escape.h"
#include "fuzz/search/kept_cases.h"
#include "fuzz/verbs/copied_output.h"

namespace sf::verbs {
namespace {

using runner::CannotRun;
using Words = std::vector<std::string>;

constexpr std::string_view tool_prefix = "========= ";

/// After each of these the program runs on unwatched. The tool counts some as errors of the
/// program's, and others not at all.
constexpr std::array<std::string_view, 5> cannot_watch = {
    "Device not supported", "Failed to initialize", "GPU debugging features are not enabled",
    "Internal Sanitizer Error", "Unable to find injection library"};

bool says_it_cannot_watch(std::string_view line) {
  return line.starts_with(tool_prefix) &&
         std::ranges::any_of(cannot_watch, [&](std::string_view phrase) {
           return line.find(phrase) != std::string_view::npos;
         });
}

/// The verb and its arguments, for the GPU.
Words watched_arguments(const cli::Invocation& invocation) {
  Words words = {invocation.options.verb_name};
  Words given;
  for (char** word = invocation.argv + 2; *word != nullptr; ++word) given.emplace_back(*word);
  const auto is_option = [](std::string_view name) {
    return [name](std::string_view word) { return word.substr(0, word.find('=')) == name; };
  };
  if (std::ranges::none_of(given, is_option("--device"))) {
    words.emplace_back("--device=cuda");
  } else if (invocation.options.settings.device != "cuda") {
    throw runner::InputError("--compute-sanitizer watches a GPU, and so needs --device cuda");
  }
  // A kernel runs up to a hundred times slower under the tool.
  if (std::ranges::none_of(given, is_option("--timeout"))) words.emplace_back("--timeout=5m");
  std::ranges::remove_copy_if(given, std::back_inserter(words), is_option("--compute-sanitizer"));
  return words;
}

/// As words for a shell. In Python the running program is only the interpreter.
std::string own_command(const cli::Program& program) {
  return program.command.empty()
             ? report::shell_word(std::filesystem::read_symlink("/proc/self/exe").string())
             : program.command;
}

void expect_a_case_for_the_gpu(const cli::Invocation& invocation) {
  const cli::Options& options = invocation.options;
  runner::Settings settings = options.settings;
  settings.device = "cuda";
  const auto paths = options.arguments.empty() ? std::vector{invocation.corpus} : options.arguments;
  std::string why_not;
  for (const runner::CaseFile& file : cli::cases_to_run(invocation, paths)) {
    const std::string reason = runner::unmet_requirement(file, settings);
    if (reason.empty()) return;
    why_not = file.path + " " + reason;
  }
  throw CannotRun("--compute-sanitizer: every case would be skipped on a GPU; " + why_not);
}

}  // namespace

cli::ExitStatus run_under_compute_sanitizer(const cli::Invocation& invocation) {
  const cli::Options& options = invocation.options;
  const Words arguments = watched_arguments(invocation);
  if (options.verb == cli::Verb::replay) expect_a_case_for_the_gpu(invocation);

  const nightly::ChildFile tool_log;
  const nightly::ChildFile own_status;
  Words words = {"env", "compute-sanitizer", "--tool=" + options.compute_sanitizer,
                 "--error-exitcode=1",
                 // Only workers use the GPU.
                 "--target-processes=all", "--require-cuda-init=no",
                 // LibTorch probes with calls that may fail, and raises for those that must not.
                 "--report-api-errors=no"};
  if (options.json == "-") words.push_back("--log-file=" + tool_log.path());
  // The tool exits 0 even if it could not run the program, so that gives its status in a file.
  words.insert(words.end(),
               {"/bin/bash", "-c", own_command(invocation.program) + R"( "$@"; echo $? >"$0")",
                own_status.path()});
  words.insert(words.end(), arguments.begin(), arguments.end());

  // The tool knows the bounds of a tensor only if it is an allocation of its own.
  setenv("PYTORCH_NO_CUDA_MEMORY_CACHING", "1", 1);
  int tool_status = 0;
  std::string complaint;
  const auto read_line = [&](std::string_view line) {
    if (!complaint.empty() || !says_it_cannot_watch(line)) return;
    complaint = line.substr(tool_prefix.size());
  };
  with_copied_output(
      [&] { tool_status = nightly::run_child({.program = "/usr/bin/env", .arguments = words}); },
      read_line);
  std::istringstream log(runner::read_file(tool_log.path()));
  fmt::print(stderr, "{}", log.str());
  for (std::string line; std::getline(log, line);) read_line(line);

  if (tool_status == 127) {
    throw CannotRun("--compute-sanitizer: cannot start it; put the CUDA Toolkit's bin on the PATH");
  }
  if (!complaint.empty()) {
    throw CannotRun("--compute-sanitizer: it cannot watch this GPU, so no result above counts: " +
                    complaint);
  }
  const std::string status = runner::read_file(own_status.path());
  if (status.empty()) throw CannotRun("--compute-sanitizer: it did not finish the run");
  if (tool_status == 1) return cli::found_something;
  return tool_status == 0 && status.size() == 2
             ? static_cast<cli::ExitStatus>(std::min(status[0] - '0', 3))
             : cli::could_not_run;
}

}  // namespace sf::verbs
