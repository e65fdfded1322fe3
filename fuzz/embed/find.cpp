// `sf::find` and SHAPEFUZZ_EXPECT. CUDA does not survive a fork. So in a process that has started
// it, a GoogleTest test's workers are fresh programs that run the test alone, as far as its search.
#include <fmt/format.h>
#include <unistd.h>

#include <fstream>

#include <shapefuzz/find.h>

#include "fuzz/embed/embed.h"
#include "fuzz/engine/text.h"
#include "fuzz/property/backend.h"
#include "fuzz/property/errors.h"
#include "fuzz/report/text.h"

namespace sf::detail {
namespace {

using Words = std::vector<std::string>;

/// Tells a fresh worker at which of its test's searches to serve.
constexpr const char* search_variable = "SHAPEFUZZ_SEARCH";

/// Those that the running test has begun.
int searches = 0;
/// Null unless SHAPEFUZZ_EXPECT is searching.
const TestRun* running_test = nullptr;

Words command_for_worker(const TestRun& run) {
  Words words = {"env", "--chdir=" + run.folder};
  // A shard might not have this test, and the other two name files of the first process.
  for (const char* variable : {"GTEST_TOTAL_SHARDS", "GTEST_SHARD_INDEX", "GTEST_SHARD_STATUS_FILE",
                               "TEST_PREMATURE_EXIT_FILE"}) {
    words.push_back(fmt::format("--unset={}", variable));
  }
  words.insert(words.end(), {fmt::format("{}={}", search_variable, searches),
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

/// A case that is filed under this suite, and under none of its tests.
std::string why_lost(const TestRun& run, const std::string& property) {
  const std::string suite = runner::as_id_part(run.suite) + "/";
  if (!property.starts_with(suite) || run.tests_of_suite.empty()) return {};
  const std::string name = runner::target_of(property).substr(suite.size());
  Words tests(run.tests_of_suite.size());
  std::ranges::transform(run.tests_of_suite, tests.begin(), runner::as_id_part);
  if (std::ranges::count(tests, name.substr(0, name.find('-'))) > 0) return {};
  return fmt::format(
      R"(there is no test {}{}; {} If it was renamed, change the file's "property" and delete its "fingerprint")",
      suite, name, engine::suggest(name, tests));
}

embed::TestOptions options_of(const FindOptions& given) {
  const runner::Seconds explain_time(given.explain_time);
  embed::TestOptions options{.settings = {.device = runner::device_named(given.device),
                                          .seed = given.seed,
                                          .cases = given.cases,
                                          .time = std::optional<runner::Seconds>(given.time),
                                          .fail_fast = given.fail_fast,
                                          .jobs = given.jobs,
                                          .timeout = runner::Seconds(given.timeout),
                                          .memory_limit = given.memory,
                                          .out = given.out}};
  if (given.explain_time != FindOptions().explain_time)
    options.settings.explain_time = explain_time;
  if (!given.corpus.empty()) options.corpus = {given.corpus};
  return options;
}

/// What a search in forks has found only because they are forks. Their files go.
std::string take_back_false_findings(const runner::RunResult& found) {
  std::string consequence;
  for (const runner::Result& result : found.results) {
    for (const runner::Finding& finding : result.findings) {
      const std::string& message = finding.failure.message;
      if (!embed::is_error_of_a_fork(message + "\n" + finding.failure.output)) continue;
      consequence =
          fmt::format("{} failed with \"{}\"", result.id, message.substr(0, message.find('\n')));
      if (finding.is_in_folder) std::filesystem::remove(finding.file);
    }
  }
  return consequence;
}

runner::RunResult run_after_cuda(runner::Properties properties, embed::TestOptions options,
                                 const TestRun* test) {
  std::string consequence = "no worker can use the GPU";
  // Forks do for a search on the CPU, unless it calls autograd or CUDA.
  if (!options.settings.device.is_gpu) {
    runner::RunResult found = embed::run_in_test(properties, options);
    consequence = take_back_false_findings(found);
    if (consequence.empty()) return found;
  }
  if (test != nullptr) {
    options.settings.worker_command = [&] { return command_for_worker(*test); };
    try {
      return embed::run_in_test(properties, options);
    } catch (const runner::WorkerDidNotStart& error) {
      consequence =
          fmt::format("{}\nRun alone, {}.{} does not come to its search. That cannot run here",
                      error.what(), test->suite, test->test);
    }
  }
  throw runner::CannotRun(
      consequence +
      ", because this process started CUDA before it forked its workers. Search before "
      "the first CUDA call, of which torch::cuda::is_available() and any backward pass "
      "are two; or use SHAPEFUZZ_EXPECT, in a test that can run alone");
}

FindResult find_in(runner::Properties properties, const Words& patterns, const FindOptions& given,
                   runner::Backend& backend) {
  runner::set_backend(backend);
  // The function under test may itself search.
  const TestRun* test = std::exchange(running_test, nullptr);
  if (test != nullptr && runner::is_fresh_worker()) runner::serve_as_fresh_worker(properties, {});
  embed::TestOptions options = options_of(given);
  options.patterns = patterns;
  if (test != nullptr && given.id.starts_with(runner::as_id_part(test->suite) + "/" +
                                              runner::as_id_part(test->test))) {
    options.why_lost = [&](const std::string& id) {
      return runner::property_named(properties, id) != nullptr ? "" : why_lost(*test, id);
    };
  }
  const runner::RunResult run = embed::has_started_cuda()
                                    ? run_after_cuda(properties, options, test)
                                    : embed::run_in_test(properties, options);

  report::ResultWriter writer({.program = ""});
  FindResult found;
  for (const runner::Result& result : run.results) {
    found.cases += result.cases;
    found.discarded += result.discarded;
    found.report += writer.text(result);
    for (const runner::Finding& finding : result.findings) {
      (finding.known ? found.known : found.findings)
          .push_back({.property = result.id,
                      .kind = std::string(name_of(finding.failure.kind)),
                      .cause = finding.failure.cause,
                      .message = finding.failure.message,
                      .rate = finding.rate,
                      .fingerprint = finding.fingerprint,
                      .dims = {finding.dims.begin(), finding.dims.end()},
                      .rule = finding.explanation.rule,
                      .op = finding.op,
                      .file = finding.file});
    }
  }
  return found;
}

}  // namespace

FindResult find(Contract contract, const FindOptions& options, runner::Backend& backend) {
  return find_in(runner::sorted_and_checked(runner::named(std::move(contract), options.id)), {},
                 options, backend);
}

FindResult find(const std::string& pattern, const FindOptions& options, runner::Backend& backend) {
  return find_in(runner::registered_properties(), {pattern}, options, backend);
}

FindOptions for_test(const TestRun& run, FindOptions options) {
  static TestRun last;
  searches = std::exchange(last, run) == run ? searches + 1 : 1;
  if (options.id == FindOptions().id) {
    const std::string number = searches > 1 ? "-" + std::to_string(searches) : "";
    options.id =
        runner::as_id_part(run.suite) + "/" + runner::as_id_part(run.test) + number + "/holds";
  }
  if (options.out.empty()) options.out = "out";
  return options;
}

FindResult search_for_test(const TestRun& run, FindOptions options,
                           const std::function<FindResult(const FindOptions&)>& search) {
  options = for_test(run, std::move(options));
  // Its other searches are the first process's.
  const char* asked_for = std::getenv(search_variable);
  if (runner::is_fresh_worker() && (asked_for == nullptr || asked_for != std::to_string(searches)))
    return {};
  running_test = &run;
  const std::shared_ptr<void> forget(nullptr, [](void*) { running_test = nullptr; });
  return search(options);
}

}  // namespace sf::detail
