// Time, memory, processes and disks: what a target or the machine does must not cost a verdict.
#include <csignal>
#include <fstream>

#include "tests/cli/unruly.h"
#include "tests/support/started.h"

namespace sf::test {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;
using testing::HasSubstr;

class Limits : public Unruly {
 protected:
  std::vector<int> children() const {
    std::ifstream file(box.path("children"));
    return {std::istream_iterator<int>(file), {}};
  }

  /// A signal takes a moment, and a child that gets none sleeps for minutes.
  bool children_end() const {
    const auto is_running = [](int id) {
      std::string line;
      std::getline(std::ifstream("/proc/" + std::to_string(id) + "/stat"), line);
      return !line.empty() && line.find(") Z ") == std::string::npos;
    };
    int polls = 0;
    wait_until([&] { return std::ranges::none_of(children(), is_running) || ++polls > 4000; });
    return std::ranges::none_of(children(), is_running);
  }

  Finished shell(const std::string& command) const {
    return box.run("/bin/sh", {"-c", command, SHAPEFUZZ_BIN_DIR "/unruly"});
  }
};

TEST_F(Limits, WorkThatAProcessDoesOnceIsNoHang) {
  const Finished done = check("slow/once", {"--timeout", "300ms", "--jobs", "2"});
  EXPECT_EQ(done.status, 0) << done.err;
  EXPECT_EQ(done.results().at(0).at("cases"), 1000);
  EXPECT_EQ(run({"replay", typed("slow/once", 9), "--timeout", "300ms"}).status, 0);
}

TEST_F(Limits, NorDoesItHideAFaultOrMakeItFlaky) {
  box.write("broken", "");
  const auto findings = check("slow/once", {"--timeout", "300ms"}).findings();
  ASSERT_EQ(findings.size(), 1);
  EXPECT_EQ(findings[0]["cause"], "total");
  EXPECT_EQ(findings[0]["rate"], 1);
}

TEST_F(Limits, ACaseThatIsSlowInAWarmWorkerHangs) {
  const Finished done =
      run({"replay", typed("slow/always", 2), "--timeout", "300ms", "--json", "-"});
  EXPECT_EQ(done.findings().at(0)["kind"], "timeout");
}

TEST_F(Limits, ShrinkingFollowsTheTimeAndSaysThatItGoesOn) {
  const Finished done = check("slow/to_shrink", {"--time", "4s", "--fail-fast"});
  // Each call takes 0.4 s, and shrinking has 5 s.
  EXPECT_LE(done.findings().at(0)["calls_to_shrink"], 13);
  EXPECT_THAT(done.err, HasSubstr("time ran out"));
  EXPECT_THAT(done.err, HasSubstr("unruly/slow/to_shrink: shrinking a failure"));
}

TEST_F(Limits, OnlyTheTailOfTheOutputIsKept) {
  const Finished done = run({"replay", typed("process/prints", 1)});
  EXPECT_THAT(done.out, HasSubstr("and its output was freed"));
  EXPECT_THAT(done.out, HasSubstr("the last line"));
  EXPECT_LT(done.out.size(), 10000);
}

TEST_F(Limits, AProcessThatATargetStartsEndsWithItsWorker) {
  box.write("sessions", "");
  const Finished done = run({"replay", typed("process/starts", 1), "--timeout", "1s"});
  EXPECT_THAT(done.out, HasSubstr("hangs"));
  EXPECT_GE(children().size(), 2);
  EXPECT_TRUE(children_end());
}

TEST_F(Limits, ItAlsoEndsWithARunThatIsInterruptedOrKilled) {
  for (const int signal : {SIGINT, SIGKILL}) {
    fs::remove(box.path("children"));
    Started replay(box, "unruly", {"replay", typed("process/starts", 1), "--timeout", "1h"});
    wait_until([&] { return !children().empty(); });
    replay.signal_group(signal);
    EXPECT_EQ(replay.wait(), signal == SIGINT ? 3 : 128 + SIGKILL);
    EXPECT_TRUE(children_end());
  }
}

TEST_F(Limits, StandardOutputThatCannotBeWrittenIsAnError) {
  typed("process/killed", 1);
  for (const std::string words : {"list", "--help", "--version", "replay typed.json",
                                  "replay typed.json --json -", "check unruly/process/killed"}) {
    const Finished done = shell(R"("$0" )" + words + " >/dev/full");
    EXPECT_EQ(done.status, 3) << words;
    EXPECT_THAT(done.err, HasSubstr("cannot write standard output")) << words;
  }
}

TEST_F(Limits, AnEarlierRunsResultsGoEvenIfNoneCanBeWritten) {
  for (const std::string words :
       {"check unruly/process/killed --junit out/junit.xml --json out/results.json",
        "nightly unruly/process/killed --time 1s --out out"}) {
    ASSERT_EQ(shell(R"("$0" )" + words).status, 0);
    ASSERT_TRUE(fs::exists(box.path("out/junit.xml")));
    // As on a full disk, every write to a file fails. A pipe still takes the text.
    const Finished done =
        shell(R"((trap "" XFSZ; ulimit -f 0; "$0" )" + words + "; echo $?) 2>&1 | cat");
    EXPECT_THAT(done.out,
                testing::AllOf(HasSubstr("cannot write out/"), testing::EndsWith("\n3\n")));
    EXPECT_FALSE(fs::exists(box.path("out/junit.xml"))) << words;
    EXPECT_FALSE(fs::exists(box.path("out/results.json"))) << words;
  }
}

TEST_F(Limits, ARefusalQuotesOnlyAnExcerpt) {
  const std::string huge(size_t{1} << 20, 'x');
  const std::vector<std::pair<json, std::string>> files = {
      {{{"property", std::string(size_t{30} << 20, 'x')}}, "property: an id has at most"},
      {{{"format", huge}}, "format: expected 1"},
      {{{"expect", huge}}, "expect: expected"},
      {{{"requires", {huge}}}, "is not known"},
      {{{"when", huge}}, "when: "},
      {{{"when", huge.substr(0, 10000)}}, "when: the case has no dim"},
      {{{"case", {{"L", huge}}}}, "case.L: "},
      {{{huge, 1}}, "bad.json: "}};
  for (const auto& [fields, cause] : files) {
    json file = json::parse(box.read(typed("process/killed", 1)));
    file.update(fields);
    const Finished done = run({"replay", box.write("bad.json", file.dump())});
    EXPECT_EQ(done.status, 2) << cause;
    ASSERT_LT(done.out.size() + done.err.size(), 2500) << cause;
    EXPECT_THAT(done.err, HasSubstr(cause));
  }
}

}  // namespace
}  // namespace sf::test
