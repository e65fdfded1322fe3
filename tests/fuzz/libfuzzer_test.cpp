// `fuzz`, on the real libFuzzer and sanitizers.
#include <gmock/gmock.h>

#include <set>

#include "tests/support/program.h"

namespace sf::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;

/// Each finding's fingerprint and minimal case.
std::set<std::string> minima(const Finished& run) {
  std::set<std::string> all;
  for (const json& finding : run.findings())
    all.insert(finding["fingerprint"].dump() + finding["case"].dump());
  return all;
}

TEST(FuzzThorough, FindsTheReportedFaultsAndShrinksThemAsCheckDoes) {
  const Sandbox box;
  const Finished fuzzed = box.run("shapefuzz", {"fuzz", "*/reported", "--corpus", "empty",
                                                "--cases", "1500", "--no-explain", "--json", "-"});
  EXPECT_EQ(fuzzed.status, 1);
  for (const json& result : fuzzed.results()) EXPECT_EQ(result["status"], "fail") << result["id"];
  EXPECT_EQ(minima(fuzzed), minima(box.run("shapefuzz", {"check", "*/reported", "--no-explain",
                                                         "--corpus", "empty", "--json", "-"})));
}

TEST(Fuzz, KnownFaultsDoNotFailTheRun) {
  const Finished run =
      Sandbox().run("shapefuzz", {"fuzz", "collate/reported", "--cases", "500", "--json", "-"});
  EXPECT_EQ(run.status, 0);
  EXPECT_EQ(run.results()[0]["status"], "known");
  EXPECT_GT(run.results()[0]["cases"], 400);
}

TEST(Fuzz, AKnownFaultNeitherStopsItNorTakesItsCases) {
  const Sandbox box;
  box.write("corpus/crash.json", R"({"format": 1, "property": "planted/deadly/segfault",
                                     "expect": "fail", "when": "L > 4", "case": {"L": 5}})");
  box.write("corpus/wrong.json", R"({"format": 1, "property": "planted/wrong/one",
                                     "expect": "fail", "when": "L > 5", "case": {"L": 6}})");
  box.run("planted", {"corpus", "add", "corpus"});
  const Finished run =
      box.run("planted", {"fuzz", "*/segfault", "*/one", "--cases", "5000", "--json", "-"});
  EXPECT_EQ(run.status, 0);
  for (const json& result : run.results()) {
    EXPECT_EQ(result["status"], "known");
    EXPECT_GT(result["cases"], 2500);
    EXPECT_EQ(result["findings"].at(0)["calls_to_shrink"], 0);
  }
}

TEST(Fuzz, SolvesConditionsThatCheckDoesNotMeet) {
  const Sandbox box;
  EXPECT_EQ(box.run("conditions", {"check", "--cases", "20000"}).status, 0);
  const Finished run = box.run(
      "conditions", {"fuzz", "--cases", "20000", "--jobs", "1", "--no-explain", "--json", "-"});
  ASSERT_EQ(run.results().size(), 5);
  for (const json& result : run.results()) EXPECT_EQ(result["status"], "fail") << result["id"];
}

TEST(Fuzz, FindsAHeapOverflowThatCheckCannotSee) {
  const Sandbox box;
  EXPECT_EQ(box.run("planted", {"check", "planted/unsafe/heap_overflow"}).status, 0);
  const Finished run = box.run("planted", {"fuzz", "planted/unsafe/heap_overflow", "--json", "-"});
  ASSERT_EQ(run.findings().size(), 1);
  const json finding = run.findings()[0];
  EXPECT_EQ(finding["kind"], "sanitizer");
  EXPECT_EQ(finding["cause"], "heap-buffer-overflow");
  EXPECT_EQ(finding["case"].dump(), R"({"L":9})");
  EXPECT_THAT(run.err, HasSubstr("planted.cpp:"));
  // The plain program hands such a case to its sanitizer build.
  EXPECT_EQ(box.run("planted", {"replay", finding["file"]}).status, 1);
}

TEST(Fuzz, FindsUndefinedBehaviour) {
  const auto findings =
      Sandbox().run("planted", {"fuzz", "planted/unsafe/int_overflow", "--json", "-"}).findings();
  ASSERT_EQ(findings.size(), 1);
  EXPECT_EQ(findings[0]["cause"], "signed-integer-overflow");
  EXPECT_EQ(findings[0]["case"].dump(), R"({"L":6})");
}

TEST(FuzzThorough, CrashesHaveTheFingerprintsThatCheckGivesThem) {
  const Sandbox box;
  const auto with = [&](const char* verb) {
    return minima(box.run("planted", {verb, "*/abort", "*/exit", "*/hang", "*/segfault",
                                      "--no-explain", "--timeout", "2s", "--json", "-"}));
  };
  const std::set<std::string> fuzzed = with("fuzz");
  EXPECT_EQ(fuzzed.size(), 4);
  EXPECT_EQ(fuzzed, with("check"));
}

TEST(Fuzz, KeepsAWorkingCorpus) {
  const Sandbox box;
  EXPECT_EQ(box.run("planted", {"fuzz", "planted/deadly/survivor", "--cases", "200"}).status, 0);
  EXPECT_FALSE(std::filesystem::is_empty(box.path("out/fuzz/planted/deadly/survivor")));
}

TEST(Fuzz, ABrokenGeneratorIsAnError) {
  const Finished run =
      Sandbox().run("planted", {"fuzz", "planted/generator", "--cases", "200", "--json", "-"});
  EXPECT_EQ(run.status, 3);
  for (const json& result : run.results()) EXPECT_EQ(result["status"], "error") << result["id"];
}

}  // namespace
}  // namespace sf::test
