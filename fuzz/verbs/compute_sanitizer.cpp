#include "fuzz/verbs/compute_sanitizer.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <filesystem>

#include "fuzz/nightly/child.h"
#include "fuzz/runner/errors.h"
#include "fuzz/store/files.h"

namespace sf::verbs {
namespace {

using Words = std::vector<std::string>;

Words replay_command(const cli::Invocation& invocation) {
  Words words = {std::filesystem::read_symlink("/proc/self/exe").string(), "replay"};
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

}  // namespace

cli::ExitStatus replay_under_compute_sanitizer(const cli::Invocation& invocation) {
  const cli::Options& options = invocation.options;
  const nightly::ChildFile tool_log;
  const nightly::ChildFile replay_status;
  Words words = {"env", "compute-sanitizer", "--tool=" + options.compute_sanitizer,
                 "--error-exitcode=1",
                 // Only workers use the GPU.
                 "--target-processes=all", "--require-cuda-init=no",
                 // LibTorch probes with calls that may fail, and raises for those that must not.
                 "--report-api-errors=no"};
  if (options.json == "-") words.push_back("--log-file=" + tool_log.path());
  // The tool exits 0 even if it could not run the program, so that gives its status in a file.
  words.insert(words.end(), {"/bin/sh", "-c", R"("$@"; echo $? >"$0")", replay_status.path()});
  std::ranges::move(replay_command(invocation), std::back_inserter(words));

  // The tool knows the bounds of a tensor only if it is an allocation of its own.
  setenv("PYTORCH_NO_CUDA_MEMORY_CACHING", "1", 1);
  const int tool_status = nightly::run_child({.program = "/usr/bin/env", .arguments = words});
  fmt::print(stderr, "{}", store::read_file(tool_log.path()));
  if (tool_status == 127) {
    throw runner::CannotRun(
        "--compute-sanitizer: cannot start it; put the CUDA Toolkit's bin on the PATH");
  }
  const std::string status = store::read_file(replay_status.path());
  if (status.empty()) throw runner::CannotRun("--compute-sanitizer: it did not finish the replay");
  if (tool_status == 1) return cli::found_something;
  return tool_status == 0 && status.size() == 2
             ? static_cast<cli::ExitStatus>(std::min(status[0] - '0', 3))
             : cli::could_not_run;
}

}  // namespace sf::verbs
