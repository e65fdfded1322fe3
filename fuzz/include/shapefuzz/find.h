// Runs a property from inside another program, such as a GoogleTest test.
#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <shapefuzz/property.h>

namespace sf {

/// Each is the command line's option of the same name. Times are in seconds.
struct FindOptions {
  uint64_t seed = 0;
  std::optional<int64_t> cases;
  std::optional<double> time;
  double timeout = 10;
  /// A cap for each finding, beside the budget of calls; 0 for no explanation.
  double explain_time = std::numeric_limits<double>::infinity();
  int jobs = 1;
  /// Or "cuda".
  std::string device = "cpu";
  /// Its cases of the property run first, and make failures known. Empty for none.
  std::string corpus;
  /// Findings are saved below it, and run first the next time. Empty for nowhere.
  std::string out;
  /// `domain/target/property`, which case files name. A contract takes its first two parts.
  std::string id = "test/function/holds";
  bool fail_fast = false;
  /// In bytes.
  int64_t memory = int64_t{4} << 30;
};

struct FindResult {
  /// Each field but `property` is that of `--json`.
  struct Finding {
    std::string property;
    std::string kind;
    std::string cause;
    std::string message;
    double rate = 1;
    std::string fingerprint;
    std::map<std::string, int64_t> dims;
    /// Each is empty for none.
    std::string rule;
    std::string op;
    std::string file;
  };

  int64_t cases = 0;
  int64_t discarded = 0;
  /// Shrunk, and without those that the corpus knows, which are `known`.
  std::vector<Finding> findings;
  std::vector<Finding> known;
  /// As `check` prints it.
  std::string report;
};

namespace runner {
class Backend;
}

namespace detail {

runner::Backend& tensor_backend();
FindResult find(Contract contract, const FindOptions& options, runner::Backend& backend);
FindResult find(const std::string& pattern, const FindOptions& options, runner::Backend& backend);

struct TestRun {
  std::string suite;
  std::string test;
  /// Tells the repeats of a test apart.
  int64_t started = 0;
  /// The working directory when the program started.
  std::string folder = ".";
  /// By which to tell the kept cases of a test that is gone.
  std::vector<std::string> tests_of_suite;

  bool operator==(const TestRun&) const = default;
};

/// Options that save findings under the name of a test, numbered from its second search on.
FindOptions for_test(const TestRun& run, FindOptions options);
/// Calls `search` with those. If this process's forks cannot use CUDA, each worker is a new process
/// that runs the test as far as this call.
FindResult search_for_test(const TestRun& run, FindOptions options,
                           const std::function<FindResult(const FindOptions&)>& search);

}  // namespace detail

/// Searches in worker processes, so a crash or a hang is a finding like any other. Throws
/// std::runtime_error if there is no verdict, as when every case was discarded, or when the workers
/// need CUDA and this process has already started it.
inline FindResult find(Contract contract, const FindOptions& options = {}) {
  return detail::find(std::move(contract), options, detail::tensor_backend());
}
inline FindResult find(Property property, const FindOptions& options = {}) {
  property.id.clear();
  return find(Contract{{std::move(property)}}, options);
}
/// The registered properties that `pattern` matches, under their own ids.
inline FindResult find(const std::string& pattern, const FindOptions& options = {}) {
  return detail::find(pattern, options, detail::tensor_backend());
}

namespace detail {

/// `throws` is GoogleTest's flag. An assertion that fails in a worker must throw, to be seen.
template <class UnitTest, class Subject>
FindResult find_in_test(bool& throws, const UnitTest& tests, Subject subject,
                        FindOptions options = {}) {
  const auto* test = tests.current_test_info();
  TestRun run{test->test_suite_name(), test->name(), test->result()->start_timestamp(),
              tests.original_working_dir()};
  for (int index = 0; index < tests.current_test_suite()->total_test_count(); ++index) {
    run.tests_of_suite.emplace_back(tests.current_test_suite()->GetTestInfo(index)->name());
  }
  struct Restore {
    bool& flag;
    bool value;
    ~Restore() { flag = value; }
  };
  const Restore restore{throws, std::exchange(throws, true)};
  return search_for_test(run, std::move(options), [&](const FindOptions& named) {
    return sf::find(std::move(subject), named);
  });
}

}  // namespace detail
}  // namespace sf

/// In a GoogleTest test: the arguments of `sf::find`. A finding fails the test.
#define SHAPEFUZZ_EXPECT(...)                                                         \
  do {                                                                                \
    const ::sf::FindResult shapefuzz_result =                                         \
        ::sf::detail::find_in_test(::testing::GTEST_FLAG(throw_on_failure),           \
                                   *::testing::UnitTest::GetInstance(), __VA_ARGS__); \
    if (!shapefuzz_result.findings.empty()) ADD_FAILURE() << shapefuzz_result.report; \
  } while (false)
