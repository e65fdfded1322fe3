// A known fault covers only the failure that was kept, and one fault is one finding.
#include "tests/cli/unruly.h"

namespace sf::test {
namespace {

using nlohmann::json;
using testing::ElementsAre;
using testing::HasSubstr;

class KnownPlaces : public Unruly {
 protected:
  void keep(const std::string& property, std::vector<std::string> more) const {
    more.insert(more.begin(), {"corpus", "add", typed(property, 7), "--no-explain"});
    ASSERT_EQ(run(more).status, 0);
  }

  static std::vector<std::string> news_of(const Finished& done) {
    std::vector<std::string> news;
    for (const json& finding : done.findings()) {
      if (!finding["known"])
        news.push_back(finding["cause"].get<std::string>() + finding["case"].dump());
    }
    return news;
  }
};

TEST_F(KnownPlaces, AnotherAssertIsNew) {
  keep("places/asserts", {"--when", "L > 6"});
  EXPECT_EQ(check("places/asserts", {"--cases", "100"}).status, 0);
  box.write("broken", "");
  const Finished done = check("places/asserts", {"--cases", "100"});
  EXPECT_THAT(news_of(done), ElementsAre(R"(SIGABRT{"L":20})"));
  EXPECT_THAT(done.err, HasSubstr("Assertion `length < 20"));
}

TEST_F(KnownPlaces, WithNoWhenAFaultElsewhereDoesNotShrinkToTheKnownOne) {
  keep("places/asserts", {});
  box.write("broken", "");
  const Finished done =
      run({"shrink", typed("places/asserts", 900), "--no-explain", "--json", "-"});
  EXPECT_THAT(news_of(done), ElementsAre(R"(SIGABRT{"L":20})"));
}

TEST_F(KnownPlaces, AnotherThrowIsNewEvenInTheKeptCase) {
  keep("places/throws", {"--when", "L > 0"});
  EXPECT_EQ(check("places/throws").status, 0);
  box.write("broken", "");
  EXPECT_EQ(run({"replay"}).status, 1);
  const Finished done = check("places/throws");
  EXPECT_THAT(news_of(done), ElementsAre(R"(std::runtime_error{"L":3})"));
  EXPECT_THAT(done.err, HasSubstr("now fails in another place than `throw too many: #`"));
}

TEST_F(KnownPlaces, OneWithNoFingerprintFailsAndGivesTheCommandThatRecordsIt) {
  box.write("corpus/my case.json", R"({"format": 1, "property": "unruly/places/throws",
                                       "expect": "fail", "when": "L > 6", "case": {"L": 7}})");
  EXPECT_EQ(check("places/throws").status, 1);
  const Finished replay = run({"replay", "--json", "-"});
  EXPECT_EQ(replay.status, 1);
  const std::string reason = replay.results().at(0).at("reason");
  EXPECT_THAT(reason, HasSubstr("has no fingerprint"));
  ASSERT_EQ(box.run("/bin/bash", {"-c", reason.substr(reason.rfind('\n'))}).status, 0);
  EXPECT_EQ(check("places/throws").results().at(0).at("status"), "known");
  EXPECT_EQ(run({"corpus", "add", "corpus/my case.json", "--fingerprint", "v1-0"}).status, 2);
}

TEST_F(KnownPlaces, OneExceptionUnderAContractIsOneFindingAndOneKnownFault) {
  const Finished found = check("contract");
  ASSERT_EQ(found.findings().size(), 1);
  EXPECT_EQ(found.results().at(1).at("status"), "fail");
  EXPECT_EQ(found.results().at(1).at("reason"), "fails as unruly/contract/first does");

  for (const std::string when : {"", "L > 6"}) {
    run({"corpus", "add", found.findings()[0]["file"], "--when", when, "--no-explain"});
    const Finished known = check("contract", {"--cases", "100"});
    EXPECT_EQ(known.status, 0) << known.err;
    EXPECT_THAT(known.err, HasSubstr(", as in unruly/contract/first"));
  }
}

TEST_F(KnownPlaces, PropertiesThatShareNoContractShareNoFinding) {
  EXPECT_EQ(check("apart").findings().size(), 2);
}

TEST_F(KnownPlaces, AWorkerKilledDuringCorpusAddLeavesTheFileAlone) {
  const std::string file = typed("process/killed", 2, "corpus/kept.json");
  const std::string before = box.read(file);
  for (const auto& [trigger, signal] : {std::pair{"abort once", "SIGABRT"}, {"kill", "SIGKILL"}}) {
    box.write(trigger, "");
    const Finished done = run({"corpus", "add", file});
    EXPECT_EQ(done.status, 3);
    EXPECT_THAT(done.err, testing::AllOf(HasSubstr(signal), HasSubstr("nothing was written")));
    EXPECT_EQ(box.read(file), before);
  }
}

}  // namespace
}  // namespace sf::test
