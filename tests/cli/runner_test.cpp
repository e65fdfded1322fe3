// `check` on planted faults: crashes, hangs, flakiness and broken generators.
#include <gmock/gmock.h>

#include <map>

#include "tests/support/program.h"

namespace sf::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;

std::map<std::string, json> by_name(const Finished& run) {
  std::map<std::string, json> results;
  for (const json& result : run.results()) {
    results[std::filesystem::path(result["id"].get<std::string>()).filename()] = result;
  }
  return results;
}

std::string summary(const json& result) {
  if (result["findings"].size() != 1) return result.dump();
  const json& finding = result["findings"][0];
  return finding["kind"].get<std::string>() + " " + finding["cause"].get<std::string>() + " " +
         finding["case"].dump();
}

TEST(Runner, ShrinksEveryDeadlyFaultAndGoesOn) {
  const Sandbox box;
  const Finished run = box.run("planted", {"check", "planted/deadly", "--timeout", "2s", "--memory",
                                           "64M", "--no-explain", "--json", "-"});
  EXPECT_EQ(run.status, 1);
  auto results = by_name(run);
  EXPECT_EQ(summary(results["abort"]), R"(crash SIGABRT {"B":2,"L":3})");
  EXPECT_EQ(summary(results["exit"]), R"(crash exit {"B":4})");
  EXPECT_EQ(summary(results["guard"]), R"(crash guard bytes {"L":3})");
  EXPECT_EQ(summary(results["hang"]), R"(timeout  {"L":7})");
  EXPECT_EQ(summary(results["memory"]), R"(memory  {"B":3})");
  EXPECT_EQ(summary(results["segfault"]), R"(crash SIGSEGV {"L":5})");
  EXPECT_EQ(results["survivor"]["status"], "pass");
  EXPECT_EQ(results["survivor"]["cases"], 1000);
  EXPECT_THAT(run.err, HasSubstr("output  giving up"));
}

TEST(Runner, AShrinkKeepsItsMessageAndQueuesTheOther) {
  const Sandbox box;
  box.write("long.json",
            R"({"format": 1, "property": "planted/wrong/exceptions", "case": {"B": 9, "L": 500}})");
  const auto findings = box.run("planted", {"shrink", "long.json", "--json", "-"}).findings();
  ASSERT_EQ(findings.size(), 2);
  EXPECT_EQ(findings[0]["message"], "too long: 10");
  EXPECT_EQ(findings[1]["message"], "bad shape [1,3]");
}

TEST(Runner, ALongMessageIsOneSteadyFinding) {
  const auto findings =
      Sandbox().run("planted", {"check", "planted/wrong/verbose", "--json", "-"}).findings();
  ASSERT_EQ(findings.size(), 1);
  EXPECT_EQ(findings[0]["rate"], 1);
  EXPECT_EQ(findings[0]["dims"]["L"], 5);
}

TEST(Runner, StatsSurviveCrashes) {
  const json result =
      Sandbox()
          .run("planted", {"check", "planted/deadly/segfault", "--stats", "--json", "-"})
          .results()[0];
  EXPECT_EQ(result["features"]["L"], result["cases"]);
}

TEST(Runner, JobsChangeNoResult) {
  const auto results = [&](const std::string& program, std::vector<std::string> arguments,
                           const char* jobs) {
    arguments.insert(arguments.end(), {"--corpus", "empty", "--seed", "5", "--jobs", jobs,
                                       "--no-explain", "--json", "-"});
    json all = Sandbox().run(program, arguments).results();
    for (json& result : all) {
      result.erase("seconds");
      for (json& finding : result["findings"]) finding.erase("seconds_to_find");
    }
    return all;
  };
  const std::vector<std::string> planted = {"check", "planted/wrong", "planted/deadly/abort",
                                            "planted/deadly/guard"};
  EXPECT_EQ(results("planted", planted, "1"), results("planted", planted, "3"));
  EXPECT_EQ(results("shapefuzz", {"check", "*/reported"}, "1"),
            results("shapefuzz", {"check", "*/reported"}, "2"));
}

TEST(Runner, ReportsAFlakyFailureWithItsRate) {
  const Finished run = Sandbox().run("planted", {"check", "planted/flaky/state", "--json", "-"});
  EXPECT_EQ(run.status, 1);
  ASSERT_EQ(run.findings().size(), 1);
  EXPECT_EQ(run.findings()[0]["rate"], 0);
  EXPECT_THAT(run.err, HasSubstr("recurs in 0% of fresh workers"));
}

TEST(Runner, ABrokenGeneratorIsAnErrorAndNeverAPass) {
  const Finished run = Sandbox().run("planted", {"check", "planted/generator", "--json", "-"});
  EXPECT_EQ(run.status, 3);
  auto results = by_name(run);
  for (const auto& [name, result] : results) EXPECT_EQ(result["status"], "error") << name;
  EXPECT_THAT(results["crashes"]["reason"], HasSubstr("SIGSEGV"));
  EXPECT_EQ(results["discards"]["reason"], "no case was accepted: all 1000 were discarded");
  EXPECT_EQ(results["empty_range"]["reason"],
            "the generator threw: case.n: the generator cannot draw from 2..1");
}

TEST(Runner, TimeAloneLiftsTheLimitOnCasesAndStillEnds) {
  const Finished run =
      Sandbox().run("planted", {"check", "planted/deadly/survivor", "--time", "2s", "--json", "-"});
  EXPECT_EQ(run.status, 0);
  EXPECT_NE(run.results()[0]["cases"], 1000);
}

TEST(Runner, CudaWithoutAGpuSaysWhy) {
  const Finished run = Sandbox().run("shapefuzz", {"check", "collate/aten", "--device", "cuda"});
  if (run.status == 0 && std::filesystem::exists("/dev/nvidiactl"))
    GTEST_SKIP() << "there is a GPU";
  EXPECT_EQ(run.status, 3);
  EXPECT_THAT(run.err, HasSubstr("--device cuda: no GPU"));
}

}  // namespace
}  // namespace sf::test
