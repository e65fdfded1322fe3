// Case files, `replay`, `corpus add` and known faults.
#include <gmock/gmock.h>

#include "tests/support/program.h"

namespace sf::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;

class Corpus : public testing::Test {
 protected:
  Finished run(const std::vector<std::string>& arguments) const {
    return box.run("planted", arguments);
  }

  /// `fields` is JSON without its braces.
  std::string typed(const std::string& property, const std::string& fields) const {
    return box.write("typed.json", R"({"format": 1, "property": "planted/wrong/)" + property +
                                       "\", " + fields + "}");
  }

  std::string replayed(const std::string& property, const std::string& fields) const {
    const Finished done = run({"replay", typed(property, fields), "--json", "-"});
    return done.results()[0]["status"].get<std::string>() + " " + std::to_string(done.status);
  }

  Sandbox box;
};

TEST_F(Corpus, AFindingReplaysAndBecomesKnownOnceAdded) {
  const Finished found = run({"check", "planted/wrong/one", "--json", "-"});
  ASSERT_EQ(found.status, 1);
  const std::string file = found.findings().at(0)["file"];
  EXPECT_THAT(found.err, HasSubstr(" replay " + file));
  EXPECT_EQ(run({"replay", file}).status, 1);

  EXPECT_THAT(run({"corpus", "add", file}).out, HasSubstr("added corpus/planted/wrong/one-"));
  EXPECT_EQ(run({"replay"}).status, 0);
  const Finished again = run({"check", "planted/wrong/one", "--json", "-"});
  EXPECT_EQ(again.status, 0);
  EXPECT_EQ(again.results()[0]["status"], "known");
  EXPECT_EQ(again.findings().size(), 1);
}

TEST_F(Corpus, AKnownFaultCannotHideAnotherBehindItsLabel) {
  ASSERT_EQ(run({"corpus", "add", typed("two", R"("case": {"B": 3})"), "--when", "B == 3"}).status,
            0);
  const Finished second = run({"check", "planted/wrong/two", "--json", "-"});
  EXPECT_EQ(second.status, 1);
  ASSERT_EQ(second.findings().size(), 2);
  for (const json& finding : second.findings()) {
    EXPECT_EQ(finding["case"].dump(), finding["known"] ? R"({"B":3})" : R"({"L":17})");
  }
  ASSERT_EQ(
      run({"corpus", "add", typed("two", R"("case": {"L": 17})"), "--when", "L % 32 == 17"}).status,
      0);
  EXPECT_EQ(run({"check", "planted/wrong/two"}).status, 0);
}

TEST_F(Corpus, ASearchGoesRoundAKnownHang) {
  box.write("hang.json", R"({"format": 1, "property": "planted/slow/mixed", "case": {"B": 2}})");
  run({"corpus", "add", "hang.json", "--timeout", "1s", "--when", "B == 2"});
  const Finished through =
      run({"check", "planted/slow/mixed", "--timeout", "1s", "--no-explain", "--json", "-"});
  EXPECT_EQ(through.status, 1);
  const json result = through.results()[0];
  EXPECT_EQ(result["cases"].get<int>() + result["discarded"].get<int>(), 1000);
  ASSERT_EQ(through.findings().size(), 2);
  for (const json& finding : through.findings()) {
    EXPECT_EQ(finding["case"].dump(), finding["known"] ? R"({"B":2})" : R"({"B":100})");
  }
  EXPECT_THAT(through.err, HasSubstr("output  checking 100 rows"));
}

TEST_F(Corpus, AKnownHangWithNoWhenLeavesTheSearchIncomplete) {
  box.write("hang.json", R"({"format": 1, "property": "planted/deadly/hang", "case": {"L": 7}})");
  run({"corpus", "add", "hang.json", "--timeout", "500ms"});
  const Finished blocked = run({"check", "*/hang", "--timeout", "500ms", "--json", "-"});
  EXPECT_EQ(blocked.results()[0]["status"], "incomplete");
  EXPECT_EQ(blocked.status, 3);
}

TEST_F(Corpus, WithoutAWhenOnlyWhatShrinksToTheCaseIsKnown) {
  ASSERT_EQ(run({"corpus", "add", typed("two", R"("case": {"B": 3})")}).status, 0);
  EXPECT_EQ(run({"check", "planted/wrong/two"}).status, 1);
}

TEST_F(Corpus, ShrinkingNeverCrossesIntoAWhen) {
  ASSERT_EQ(run({"corpus", "add", typed("one", R"("case": {"L": 6})"), "--when", "L < 20"}).status,
            0);
  const Finished shrunk = run({"shrink", typed("one", R"("case": {"L": 900})"), "--json", "-"});
  EXPECT_EQ(shrunk.status, 1);
  EXPECT_EQ(shrunk.findings().at(0)["case"].dump(), R"({"L":20})");
}

TEST_F(Corpus, AddingAgainUpdatesTheFileAndLosesNothing) {
  const std::string file = typed("one", R"("case": {"L": 6})");
  run({"corpus", "add", file, "--name", "short", "--note", "too long", "--when", "L > 5"});
  EXPECT_THAT(run({"corpus", "add", file}).out,
              HasSubstr("updated corpus/planted/wrong/short.json"));
  const json kept = json::parse(box.read("corpus/planted/wrong/short.json"));
  EXPECT_EQ(kept["note"], "too long");
  EXPECT_EQ(kept["when"], "L > 5");

  const Finished clash =
      run({"corpus", "add", typed("one", R"("case": {"L": 7})"), "--name", "short"});
  EXPECT_EQ(clash.status, 2);
  EXPECT_EQ(json::parse(box.read("corpus/planted/wrong/short.json")), kept);
}

TEST_F(Corpus, TheCasesOfOneFaultAreKeptTogether) {
  const auto with_length = [&](int length) {
    const json file = {{"format", 1}, {"property", "planted/wrong/one"}, {"case", {{"L", length}}}};
    return box.write(std::to_string(length) + ".json", file.dump());
  };
  const auto kept = [&](const std::string& name) {
    return json::parse(box.read("corpus/lib/" + name + ".json"));
  };
  run({"corpus", "add", with_length(6), with_length(7), "--name", "lib/long", "--note", "Long."});
  EXPECT_EQ(kept("long")["case"]["L"], 6);
  EXPECT_EQ(kept("long--wrong-one")["case"]["L"], 7);

  const std::vector<std::string> like = {
      "corpus", "add", with_length(8), "--like", "corpus/lib/long.json", "--with-rule"};
  const std::string said = run(like).out;
  const size_t start = said.find("long--wrong-one-");
  ASSERT_NE(start, std::string::npos) << said;
  const json third = kept(said.substr(start, said.find(".json") - start));
  EXPECT_EQ(third["note"], "Long.");
  EXPECT_EQ(third["when"], "L > 5");
  EXPECT_THAT(run(like).out, HasSubstr("updated"));
  EXPECT_EQ(run({"replay", "--json", "-"}).results().size(), 3);

  EXPECT_EQ(run({"corpus", "add", with_length(9), "--like", with_length(8)}).status, 2);
  EXPECT_EQ(run({"corpus", "add", with_length(9), "--name", "../out"}).status, 2);
}

TEST_F(Corpus, ReplayComparesWhatHappensWithWhatIsExpected) {
  EXPECT_EQ(replayed("one", R"("case": {})"), "pass 0");
  EXPECT_EQ(replayed("one", R"("case": {"L": 6})"), "fail 1");
  EXPECT_EQ(replayed("one", R"("expect": "fail", "case": {"L": 6})"), "fail 1");
  EXPECT_EQ(replayed("one", R"("expect": "fail", "case": {})"), "fixed 0");
  EXPECT_EQ(replayed("one", R"("expect": "fail", "fingerprint": "v1-0", "case": {"L": 6})"),
            "fail 1");
  EXPECT_EQ(replayed("one", R"("digest": "v1-0", "case": {})"), "stale 2");
  EXPECT_EQ(replayed("one", R"("requires": ["cuda"], "case": {"L": 6})"), "skip 0");
}

TEST_F(Corpus, ReplayTakesTheCasesOfATargetTogether) {
  const auto empty_case = [](const char* property) {
    return json{{"format", 1}, {"property", property}, {"case", json::object()}}.dump();
  };
  box.write("flat/a.json", empty_case("planted/wrong/one"));
  box.write("flat/b.json", empty_case("planted/deadly/abort"));
  box.write("flat/c.json", empty_case("planted/wrong/one"));
  std::vector<std::string> files;
  for (const json& result : run({"replay", "flat", "--json", "-"}).results()) {
    files.push_back(result.at("file"));
  }
  EXPECT_THAT(files, testing::ElementsAre("flat/a.json", "flat/c.json", "flat/b.json"));
}

TEST_F(Corpus, ACaseThatDoesNotFitCostsTheOthersNothing) {
  const std::string start = R"({"format": 1, "property": "planted/wrong/one", "case": )";
  box.write("flat/a.json", start + R"({"T": 2}})");
  box.write("flat/b.json", start + "{}}");
  const Finished done = run({"replay", "flat", "--json", "-"});
  EXPECT_EQ(done.status, 2);
  EXPECT_THAT(done.err, HasSubstr("flat/a.json: case.T: no such draw; expected one of"));
  EXPECT_EQ(done.results().at(0).at("status"), "stale");
  EXPECT_EQ(done.results().at(1).at("status"), "pass");
}

TEST_F(Corpus, ASearchRunsTheKeptCasesFirst) {
  for (const std::string verb : {"check", "fuzz"}) {
    const auto searched = [&](const std::string& fields) {
      box.write("corpus/kept.json",
                R"({"format": 1, "property": "planted/wrong/one", )" + fields + "}");
      return run({verb, "planted/wrong/one", "--cases", "1", "--no-explain"});
    };
    const Finished regression = searched(R"("case": {"L": 6})");
    EXPECT_EQ(regression.status, 1);
    EXPECT_THAT(regression.out, HasSubstr("kept.json: this kept case fails"));
    const Finished stale = searched(R"("expect": "fail", "digest": "v1-0", "case": {"L": 6})");
    EXPECT_EQ(stale.status, 2);
    EXPECT_THAT(stale.out, HasSubstr("kept.json: the case no longer makes the input"));
    EXPECT_THAT(searched(R"("expect": "fail", "case": {})").out,
                HasSubstr("this known fault is fixed"));
    EXPECT_THAT(searched(R"("expect": "fail", "case": {"L": 6})").out,
                HasSubstr("corpus add corpus/kept.json --fingerprint v1-"));
  }
}

TEST_F(Corpus, NoKnownFaultCoversARegression) {
  run({"corpus", "add", typed("one", R"("case": {"L": 6})"), "--when", "L > 0"});
  ASSERT_EQ(run({"check", "planted/wrong/one"}).status, 0);
  run({"corpus", "add", typed("one", R"("case": {"L": 7})"), "--expect-pass", "--name", "must"});
  const Finished done = run({"check", "planted/wrong/one", "--json", "-"});
  EXPECT_EQ(done.status, 1);
  EXPECT_EQ(done.results().at(0).at("warnings"),
            json::array({"corpus/planted/wrong/must.json: this kept case fails"}));
}

TEST_F(Corpus, AnEditedCaseIsStale) {
  run({"corpus", "add", typed("one", R"("case": {"L": 2})"), "--name", "fine"});
  json file = json::parse(box.read("corpus/planted/wrong/fine.json"));
  EXPECT_EQ(run({"replay"}).status, 0);
  file["case"]["x"] = {{0, 1}};
  box.write("corpus/planted/wrong/fine.json", file.dump());
  EXPECT_THAT(run({"replay"}).out, HasSubstr("STALE"));
  EXPECT_EQ(run({"corpus", "add", "corpus/planted/wrong/fine.json"}).status, 2);
}

}  // namespace
}  // namespace sf::test
