// Searches in a program that has used CUDA, with a stand-in for the driver.
#include <gmock/gmock.h>

#include "tests/support/program.h"

namespace sf::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class AfterCuda : public testing::Test {
 protected:
  Finished run_after_cuda(const std::string& test) const {
    return sandbox.run("user_tests", {"--gtest_filter=Earlier.*:Later." + test});
  }

  int64_t saved_findings() const {
    const std::filesystem::path folder = sandbox.path("out/findings");
    return exists(folder) ? std::distance(std::filesystem::directory_iterator(folder), {}) : 0;
  }

  const Sandbox sandbox;
};

const auto gives_cause_and_way_out =
    AllOf(HasSubstr("this process started CUDA before it forked its workers"),
          HasSubstr("Search before the first CUDA call"));

TEST_F(AfterCuda, EachSearchOfATestGetsFreshWorkers) {
  const Finished run = run_after_cuda("PassesAndThenFailsOnCuda");
  EXPECT_EQ(run.status, 1);
  EXPECT_THAT(run.out, AllOf(HasSubstr("Later/PassesAndThenFailsOnCuda-2/holds"),
                             HasSubstr("reached 7"), Not(HasSubstr("OnCuda/holds"))));
  EXPECT_EQ(saved_findings(), 1);
}

TEST_F(AfterCuda, TheNewProcessRunsTheTestWhateverTheShard) {
  const Finished run = sandbox.run(
      "/usr/bin/env",
      {"GTEST_TOTAL_SHARDS=2", "GTEST_SHARD_INDEX=1",
       std::string(SHAPEFUZZ_BIN_DIR) + "/user_tests",
       "--gtest_filter=*.UsesCuda:*.Passes*:*.StaysOnTheCpu:*.UsesCudaItself", "--gtest_repeat=2"});
  // In the second repeat, the shard's other test has used CUDA.
  const std::string second_repeat = run.out.substr(run.out.find("iteration 2"));
  EXPECT_THAT(second_repeat, HasSubstr("reached 7"));
}

TEST_F(AfterCuda, ASearchOnTheCpuMovesOnlyIfItCallsCuda) {
  EXPECT_EQ(run_after_cuda("StaysOnTheCpu").status, 0);
  const Finished moved = run_after_cuda("CallsCudaInASearchOnTheCpu");
  EXPECT_EQ(moved.status, 0) << moved.out;
  EXPECT_EQ(saved_findings(), 0);
}

TEST_F(AfterCuda, ATestMayStartCudaItself) {
  EXPECT_THAT(sandbox.run("user_tests", {"--gtest_filter=*.UsesCudaItself"}).out,
              HasSubstr("reached 9"));
}

TEST_F(AfterCuda, ATestThatCannotRunAloneFailsWithTheCause) {
  const Finished dependent = run_after_cuda("SearchesOnlyAfterTheEarlierTest");
  EXPECT_EQ(dependent.status, 1);
  EXPECT_THAT(dependent.out,
              AllOf(HasSubstr("does not come to its search"), gives_cause_and_way_out));
}

TEST_F(AfterCuda, FindThrowsTheCauseAndGivesNoFalseFinding) {
  EXPECT_THAT(sandbox.run("user_tests", {"--gtest_filter=*.FindsOnCuda"}).out,
              HasSubstr("1 findings"));
  EXPECT_THAT(run_after_cuda("FindsOnCuda").out, gives_cause_and_way_out);
  EXPECT_THAT(run_after_cuda("FindsOnTheCpuWithCuda").out,
              AllOf(HasSubstr("initialization error"), gives_cause_and_way_out));
  EXPECT_EQ(saved_findings(), 0);
}

}  // namespace
}  // namespace sf::test
