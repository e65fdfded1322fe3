#include "fuzz/embed/rerun.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "fuzz/corpus/files.h"
#include "fuzz/embed/after_cuda.h"
#include "fuzz/nightly/child.h"

namespace sf {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(FindResult::Finding, property, kind, cause, message, rate,
                                   fingerprint, dims, rule, op, file)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(FindResult, cases, discarded, findings, known, report)

namespace embed {
namespace {

using nlohmann::json;
using Words = std::vector<std::string>;

constexpr const char* search_variable = "SHAPEFUZZ_RERUN_SEARCH";
constexpr const char* answer_variable = "SHAPEFUZZ_RERUN_ANSWER";

std::string name_of(const detail::TestRun& run, int number) {
  return fmt::format("{}.{}:{}", run.suite, run.test, number);
}

Words command_for(const detail::TestRun& run, int number, const std::string& answer_path) {
  Words words = {"env", "--chdir=" + run.folder};
  // A shard might not have this test, and the other two name files of the first process.
  for (const char* variable : {"GTEST_TOTAL_SHARDS", "GTEST_SHARD_INDEX", "GTEST_SHARD_STATUS_FILE",
                               "TEST_PREMATURE_EXIT_FILE"}) {
    words.push_back(fmt::format("--unset={}", variable));
  }
  words.insert(words.end(), {fmt::format("{}={}", search_variable, name_of(run, number)),
                             fmt::format("{}={}", answer_variable, answer_path),
                             fmt::format("/proc/{}/exe", getpid())});
  std::ifstream arguments("/proc/self/cmdline");
  std::string word;
  std::getline(arguments, word, '\0');
  while (std::getline(arguments, word, '\0')) words.push_back(word);
  // Later flags win.
  words.insert(words.end(), {fmt::format("--gtest_filter={}.{}", run.suite, run.test),
                             "--gtest_repeat=1", "--gtest_output="});
  return words;
}

}  // namespace

FindResult search_in_rerun(const detail::TestRun& run, int number) {
  const nightly::ChildFile answer_file;
  const nightly::ChildFile log;
  const int status = nightly::run_child({.program = "/usr/bin/env",
                                         .arguments = command_for(run, number, answer_file.path()),
                                         .log = log.path()});
  const json answer = json::from_cbor(runner::read_file(answer_file.path()), /*strict=*/true,
                                      /*allow_exceptions=*/false);
  if (answer.is_object()) return answer.get<FindResult>();
  if (answer.is_string()) throw runner::CannotRun(answer.get<std::string>());
  constexpr size_t most_shown = 2000;
  const std::string output = runner::read_file(log.path());
  throw CudaStarted(fmt::format(
      "{}\nRun alone, {}.{} printed this and ended with status {} before its search had an answer. "
      "The search cannot run here",
      output.substr(output.size() - std::min(output.size(), most_shown)), run.suite, run.test,
      status));
}

bool is_rerun() {
  // The path names the parent, so a program that the test itself starts is not taken for one.
  const char* path = std::getenv(answer_variable);
  return path != nullptr && std::string_view(path).starts_with(fmt::format("/proc/{}/", getppid()));
}

void answer_if_asked_for(const detail::TestRun& run, int number,
                         const std::function<FindResult()>& search) {
  const char* asked_for = std::getenv(search_variable);
  const char* path = std::getenv(answer_variable);
  if (asked_for == nullptr || path == nullptr || asked_for != name_of(run, number)) return;
  std::ofstream file(path, std::ios::binary);
  json answer;
  try {
    answer = search();
  } catch (const std::exception& error) {
    answer = error.what();
  }
  json::to_cbor(answer, file);
  file.close();
  _exit(0);
}

}  // namespace embed
}  // namespace sf
