// What a night does and says.
#include "tests/nightly/night.h"

#include <pugixml.hpp>

#include "fuzz/corpus/escape.h"
#include "fuzz/run/night.h"

namespace sf::test {
namespace {

namespace fs = std::filesystem;

TEST_F(Night, TellsNewFindingsThenRegressionsThenFixedAndKnownOnes) {
  write_case("corpus/regressed.json", "deadly/segfault", R"("case": {"L": 5})");
  write_case("corpus/fixed.json", "deadly/survivor", R"("expect": "fail", "case": {})");
  write_case("corpus/known.json", "deadly/abort",
             R"("expect": "fail", "when": "B > 1 and L > 2", "case": {"B": 2, "L": 3})");
  run({"corpus", "add", "corpus/known.json"});
  EXPECT_EQ(run(nightly("2s", {"*/segfault", "*/survivor", "*/abort", "*/one"})).status, 1);

  const std::string summary = box.read("night/summary.md");
  EXPECT_THAT(summary, HasSubstr("1 new finding, 1 regression, 1 fixed"));
  for (const std::string& text : {summary, box.read("night/report.html")}) {
    EXPECT_LT(text.find("wrong/one"), text.find("deadly/segfault"));
    EXPECT_LT(text.find("deadly/segfault"), text.find("deadly/survivor"));
    EXPECT_LT(text.find("deadly/survivor"), text.find("deadly/abort"));
  }
  pugi::xml_document junit;
  ASSERT_TRUE(junit.load_file(box.path("night/junit.xml").c_str()));
  EXPECT_EQ(junit.select_nodes("//testcase").size(), 7);
  EXPECT_EQ(junit.select_nodes("//failure").size(), 3);
  EXPECT_EQ(junit.child("testsuites").attribute("failures").as_int(), 3);
}

TEST_F(Night, RemembersWhatWasFoundAndSeesWhatWasFixed) {
  EXPECT_EQ(run(nightly("1s", {"*/one", "*/survivor", "--night", "first"})).status, 1);
  EXPECT_THAT(box.read("night/summary.md"), Not(HasSubstr("since")));
  write_case("night/findings/mended.json", "deadly/survivor", R"("case": {"L": 9})");

  EXPECT_EQ(run(nightly("1s", {"*/one", "*/survivor"})).status, 1);
  EXPECT_THAT(box.read("night/summary.md"),
              HasSubstr("1 new finding (1 from earlier nights), 1 fixed"));
  EXPECT_THAT(box.read("night/summary.md"), HasSubstr("since first"));
  EXPECT_THAT(box.read("night/report.html"), HasSubstr("At the end of each night"));
  EXPECT_EQ(files_in("night/findings").size(), 1);
  EXPECT_EQ(files_in("night/retired"), std::set<std::string>{"mended.json"});
}

TEST_F(Night, AFindingThatItDoesNotRunOrCannotJudgeKeepsItFromPassing) {
  ASSERT_EQ(run(nightly("1s", {"*/one"})).status, 1);
  const std::string finding = "night/findings/" + *files_in("night/findings").begin();
  EXPECT_EQ(run(nightly("1s", {"*/survivor"})).status, 3);
  EXPECT_THAT(box.read("night/summary.md"), HasSubstr(finding));
  fs::remove(box.path(finding));

  for (const auto& [rest, status] : {std::pair{R"("digest": "v1-0", "case": {})", 2},
                                     {R"("note": "Flaky: 5%", "case": {})", 3},
                                     {"broken", 3}}) {
    write_case("night/findings/old.json", "deadly/survivor", rest);
    EXPECT_EQ(run(nightly("1s", {"*/survivor"})).status, status) << rest;
    EXPECT_EQ(files_in("night/findings").size(), 1);
  }
}

TEST_F(Night, MinimisesTheWorkingCorpus) {
  ASSERT_EQ(run(nightly("1s", {"*/survivor"})).status, 0);
  const std::string folder = "night/fuzz/planted/deadly/survivor/";
  const std::set<std::string> kept = files_in(folder);
  ASSERT_GT(kept.size(), 10);
  // Other bytes for the same case, since a label is not part of it.
  for (const std::string& name : kept) {
    std::string input = box.read(folder + name);
    box.write(folder + name + "-copy", input);
    box.write(folder + name + "-alike", input.insert(input.find('\n'), "-alike"));
  }

  ASSERT_EQ(run(nightly("3s", {"*/survivor"})).status, 0);
  EXPECT_GT(files_in(folder).size(), 10);
  EXPECT_THAT(files_in(folder), testing::Each(Not(HasSubstr("-copy"))));
  EXPECT_LT(std::ranges::count_if(files_in(folder),
                                  [](const std::string& name) { return name.ends_with("-alike"); }),
            kept.size() / 10);
}

TEST_F(Night, WithoutLibFuzzerItChecksAndSaysSo) {
  fs::copy_file(SHAPEFUZZ_BIN_DIR "/planted", box.path("alone"));
  const Finished night = box.run(box.path("alone"), nightly("1s", {"*/one"}));
  EXPECT_EQ(night.status, 1);
  EXPECT_THAT(night.out, HasSubstr("no libFuzzer"));
  EXPECT_THAT(box.read("night/report.html"), HasSubstr("no libFuzzer"));
}

TEST_F(Night, ABadCorpusCaseCostsOnlyItsOwnProperty) {
  write_case("corpus/bad.json", "wrong/one", R"("expect": "fail", "case": {"nothing": 1})");
  EXPECT_EQ(run(nightly("1s", {"*/one", "*/survivor"})).status, 2);
  EXPECT_EQ(statuses()["planted/wrong/one"], "stale");
  EXPECT_EQ(statuses()["planted/deadly/survivor"], "pass");
}

TEST(NightsTime, APropertyUnderSimtGetsFourShares) {
  const runner::RunRecord night{.devices = {{.device = "cpu", .properties = {"a", "b"}},
                                            {.device = "simt", .properties = {"c", "d"}}}};
  EXPECT_EQ(seconds_for(night.devices[0], night, runner::Seconds(100)), 20);
}

TEST_F(Night, BadUsageIsRefusedBeforeAnythingIsWritten) {
  for (const Words& words : {Words{"nightly", "--out", "night"}, nightly("1s", {"nothing"}),
                             nightly("1s", {"--shard", "0/4"}), nightly("1s", {"--shard", "5/4"}),
                             nightly("1s", {"--night", "../up"}), Words{"report", "night"},
                             Words{"merge", "empty", "--out", "night"}}) {
    EXPECT_EQ(run(words).status, 2) << words.back();
    EXPECT_FALSE(fs::exists(box.path("night")));
  }
}

TEST_F(Night, AHostileMessageStaysTextEverywhere) {
  write_case("corpus/known.json", "rude/message",
             R"("expect": "fail", "when": "L > 8", "note": "<script>\u001b[2J", "case": {"L": 9})");
  run({"corpus", "add", "corpus/known.json"});
  const Finished night = run(nightly("1s", {"planted/rude"}));
  ASSERT_EQ(night.status, 1);
  for (const std::string& text : {night.out, box.read("night/report.html"),
                                  box.read("night/junit.xml"), box.read("night/summary.md")}) {
    EXPECT_EQ(text, runner::printable(text));
    EXPECT_THAT(text, HasSubstr(R"(\x1b[2J\x00\xff\xc2\x9b)"));
  }
  EXPECT_THAT(box.read("night/report.html"), Not(HasSubstr("<script")));
  EXPECT_THAT(box.read("night/summary.md"), HasSubstr("````text\n"));
  pugi::xml_document junit;
  ASSERT_TRUE(junit.load_file(box.path("night/junit.xml").c_str()));
  EXPECT_TRUE(junit.select_nodes("//script").empty());
  EXPECT_THAT(junit.select_node("//failure").node().text().get(),
              HasSubstr("]]></failure><script>"));
}

TEST_F(Night, ThePrintedCommandWorksForAnyFolder) {
  for (const char* folder : {"a b", "it's \"$HOME\" `x` \\", "new\nline \xff'"}) {
    ASSERT_EQ(run({"nightly", "*/one", "--time", "1s", "--out", folder}).status, 1);
    const std::string summary = box.read(std::string(folder) + "/summary.md");
    const size_t start = summary.rfind('\n', summary.find(" replay ")) + 1;
    const std::string command = summary.substr(start, summary.find('\n', start) - start);
    EXPECT_EQ(box.run("/bin/bash", {"-c", command}).status, 1) << command;
  }
}

}  // namespace
}  // namespace sf::test
