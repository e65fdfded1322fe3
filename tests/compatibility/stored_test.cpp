// What the first release stored, and the command lines that it took. Add, but change no line.
#include <gmock/gmock.h>

#include <map>

#include "tests/support/program.h"

namespace sf::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;
using testing::Pair;
using testing::UnorderedElementsAre;

class Stored : public testing::Test {
 protected:
  void SetUp() override {
    std::filesystem::copy(source_path("tests/compatibility/format1"), box.path(""),
                          std::filesystem::copy_options::recursive);
  }

  Finished run(const std::vector<std::string>& arguments) const {
    return box.run("frozen", arguments);
  }

  static std::map<std::string, int> count_statuses(const json& results) {
    std::map<std::string, int> counts;
    for (const json& result : results) ++counts[result["status"]];
    return counts;
  }

  int cases_in(const std::string& folder) const {
    int count = 0;
    for (const auto& file : std::filesystem::recursive_directory_iterator(box.path(folder))) {
      if (file.is_directory()) continue;
      // Without a digest, a case that now makes another input would still pass.
      EXPECT_TRUE(json::parse(box.read(file.path())).contains("digest")) << file;
      ++count;
    }
    return count;
  }

  Sandbox box;
};

/// Later releases may add fields.
void expect_includes(const json& now, const json& then) {
  const json flat = now.flatten();
  const json stored = then.flatten();
  for (const auto& [place, value] : stored.items())
    EXPECT_EQ(flat.value(place, json()), value) << place;
}

TEST_F(Stored, CasesMakeTheSameInputsAndFingerprints) {
  const Finished replay = run({"replay", "cpp", "--json", "-"});
  EXPECT_EQ(replay.status, 0) << replay.err;
  EXPECT_THAT(count_statuses(replay.results()),
              UnorderedElementsAre(Pair("pass", cases_in("cpp/frozen/right")),
                                   Pair("known", cases_in("cpp/frozen/wrong"))));
}

TEST_F(Stored, CasesOfTheFourContractsMakeTheSameInputs) {
  const Finished replay = box.run("shapefuzz", {"replay", "contracts", "--json", "-"});
  EXPECT_EQ(replay.status, 0) << replay.err;
  EXPECT_THAT(count_statuses(replay.results()),
              UnorderedElementsAre(Pair("pass", cases_in("contracts"))));
}

TEST_F(Stored, KnownFaultsStayKnown) {
  const Finished check =
      run({"check", "frozen/wrong", "--corpus", "cpp", "--cases", "100", "--json", "-"});
  EXPECT_EQ(check.status, 0) << check.err;
  EXPECT_THAT(count_statuses(check.results()), UnorderedElementsAre(Pair("known", 3)));
}

TEST_F(Stored, RunFoldersReportAndMergeWhole) {
  for (const std::string shard : {"shard1", "shard2"}) {
    const json then = json::parse(box.read(shard + "/results.json"));
    std::filesystem::remove(box.path(shard + "/results.json"));
    ASSERT_EQ(run({"report", shard}).status, 0);
    expect_includes(json::parse(box.read(shard + "/results.json")), then);
  }
  EXPECT_EQ(run({"merge", "shard1", "shard2", "--out", "merged"}).status, 1);
  const Finished replay = run({"replay", "merged/findings", "--json", "-"});
  EXPECT_THAT(count_statuses(replay.results()), UnorderedElementsAre(Pair("fail", 3)));
}

TEST_F(Stored, TheNextNightGoesOnInARunFolder) {
  const Finished night =
      run({"nightly", "frozen/wrong", "frozen/right/draws", "--night", "next", "--time", "2s",
           "--shard", "1/2", "--no-benchmarks", "--corpus", "empty", "--out", "shard1"});
  EXPECT_EQ(night.status, 1) << night.err;
  EXPECT_THAT(box.read("shard1/report.html"), HasSubstr("since 2026-12-26"));
}

TEST_F(Stored, CommandLinesKeepTheirMeaning) {
  EXPECT_THAT(run({"--version"}).out, testing::MatchesRegex("shapefuzz [0-9.]+\n"));
  EXPECT_THAT(run({"list", "*/wrong"}).out, HasSubstr("frozen/wrong/crash\n"));
  const Finished check = run({"check",       "frozen/wrong/crash",
                              "--seed",      "1",
                              "--cases",     "500",
                              "--time",      "10m",
                              "--jobs",      "2",
                              "--timeout",   "60s",
                              "--memory",    "4G",
                              "--shard",     "1/1",
                              "--device",    "cpu",
                              "--corpus",    "empty",
                              "--out",       "new",
                              "--junit",     "junit.xml",
                              "--json",      "-",
                              "--stats",     "--fail-fast",
                              "--no-explain"});
  ASSERT_EQ(check.status, 1) << check.err;
  const json finding = check.findings().at(0);
  expect_includes(finding,
                  {{"kind", "crash"}, {"rate", 1.0}, {"case", {{"L", 41}}}, {"dims", {{"L", 41}}}});
  EXPECT_THAT(box.read("junit.xml"), HasSubstr("<failure"));

  const std::string file = finding["file"];
  EXPECT_THAT(run({"explain", file, "--explain-time", "60s"}).out, HasSubstr("L > 40"));
  EXPECT_THAT(run({"repro", file}).out, HasSubstr("41"));
  EXPECT_EQ(run({"shrink", file, "--no-explain", "--corpus", "empty", "--json", "-"})
                .findings()
                .at(0)["case"],
            finding["case"]);
  EXPECT_EQ(run({"corpus", "add", file, "--corpus", "kept", "--name", "long", "--when", "L > 40",
                 "--note", "Aborts."})
                .status,
            0);
  EXPECT_EQ(run({"check", "frozen/wrong/crash", "--corpus", "kept", "--cases", "100"}).status, 0);
  EXPECT_EQ(run({"check", "no/such"}).status, 2);
  EXPECT_EQ(run({"check", "--corpus", "empty", "--cases", "1", "--json", "junit.xml/below"}).status,
            3);
}

}  // namespace
}  // namespace sf::test
