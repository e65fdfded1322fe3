// `--compute-sanitizer`, of `check` and `replay`.
#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <sstream>

#include "fuzz/cli/verbs.h"
#include "fuzz/corpus/escape.h"
#include "fuzz/corpus/files.h"
#include "fuzz/property/errors.h"
#include "fuzz/search/kept_cases.h"

namespace sf::cli {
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
Words watched_arguments(const Invocation& invocation) {
  const Options& options = invocation.options;
  if (options.has("--device") && !options.settings.device.is_gpu) {
    throw runner::InputError("--compute-sanitizer watches a GPU, and so needs --device cuda");
  }
  Words words = {options.verb_name};
  if (!options.has("--device")) words.emplace_back("--device=cuda");
  // A kernel runs up to a hundred times slower under the tool.
  if (!options.has("--timeout")) words.emplace_back("--timeout=5m");
  std::remove_copy_if(
      invocation.words.begin() + 2, invocation.words.end(), std::back_inserter(words),
      [](std::string_view word) { return word.starts_with("--compute-sanitizer"); });
  return words;
}

/// As words for a shell. In Python the running program is only the interpreter.
std::string own_command(const Program& program) {
  return program.is_python()
             ? program.settings.command
             : runner::shell_word(std::filesystem::read_symlink("/proc/self/exe").string());
}

/// An empty file for a child to write. It has no name on the disk, so a kill leaves nothing behind.
std::string new_memory_file() {
  return fmt::format("/proc/{}/fd/{}", getpid(), memfd_create("shapefuzz", MFD_CLOEXEC));
}

void expect_a_case_for_the_gpu(const Invocation& invocation) {
  runner::Settings settings = invocation.options.settings;
  settings.device = runner::cuda;
  std::string why_not;
  for (const runner::CaseFile& file : cases_to_run(invocation)) {
    const std::string reason = unmet_requirement(file, invocation.program.properties(), settings);
    if (reason.empty()) return;
    why_not = file.path + " " + reason;
  }
  throw CannotRun("--compute-sanitizer: every case would be skipped on a GPU; " + why_not);
}

}  // namespace

ExitStatus run_under_compute_sanitizer(const Invocation& invocation) {
  const Options& options = invocation.options;
  const Words arguments = watched_arguments(invocation);
  if (options.verb == Verb::replay) expect_a_case_for_the_gpu(invocation);

  const std::string tool_log = new_memory_file();
  const std::string own_status = new_memory_file();
  Words words = {"compute-sanitizer", "--tool=" + options.compute_sanitizer, "--error-exitcode=1",
                 // Only workers use the GPU.
                 "--target-processes=all", "--require-cuda-init=no",
                 // LibTorch probes with calls that may fail, and raises for those that must not.
                 "--report-api-errors=no"};
  if (options.json == "-") words.push_back("--log-file=" + tool_log);
  // The tool exits 0 even if it could not run the program, so that gives its status in a file.
  words.insert(
      words.end(),
      {"/bin/bash", "-c", own_command(invocation.program) + R"( "$@"; echo $? >"$0")", own_status});
  words.insert(words.end(), arguments.begin(), arguments.end());

  // The tool knows the bounds of a tensor only if it is an allocation of its own.
  setenv("PYTORCH_NO_CUDA_MEMORY_CACHING", "1", 1);
  std::string output;
  const auto pass_on = [&](std::string_view text) {
    output += text;
    fmt::print("{}", text);
    std::fflush(stdout);
  };
  const int tool_status =
      runner::run_command({words.front(), words, pass_on, /*with_errors=*/false});
  const std::string log = runner::read_file(tool_log);
  fmt::print(stderr, "{}", log);
  std::istringstream lines(output + "\n" + log);
  std::string complaint;
  for (std::string line; complaint.empty() && std::getline(lines, line);) {
    if (says_it_cannot_watch(line)) complaint = line.substr(tool_prefix.size());
  }

  if (tool_status == 127) {
    throw CannotRun("--compute-sanitizer: cannot start it; put the CUDA Toolkit's bin on the PATH");
  }
  if (!complaint.empty()) {
    throw CannotRun("--compute-sanitizer: it cannot watch this GPU, so no result above counts: " +
                    complaint);
  }
  const std::string status = runner::read_file(own_status);
  if (status.empty()) throw CannotRun("--compute-sanitizer: it did not finish the run");
  if (tool_status == 1) return found_something;
  return tool_status == 0 && status.size() == 2
             ? static_cast<ExitStatus>(std::min(status[0] - '0', 3))
             : could_not_run;
}

}  // namespace sf::cli
