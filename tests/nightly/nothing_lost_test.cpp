// Signals, full disks and rival runs.
#include <csignal>
#include <thread>

#include "fuzz/corpus/corpus.h"
#include "fuzz/corpus/escape.h"
#include "fuzz/corpus/files.h"
#include "fuzz/engine/bytes.h"
#include "fuzz/engine/random.h"
#include "fuzz/run/folder.h"
#include "tests/nightly/night.h"
#include "tests/support/started.h"

namespace sf::test {
namespace {

namespace fs = std::filesystem;

class NothingLost : public Night {
 protected:
  runner::Folder folder() const { return runner::Folder(box.path("night")); }

  double seconds_spent() const {
    const auto parts = folder().records();
    return parts.empty() ? 0 : parts[0].devices[0].seconds_spent;
  }

  /// Reads every file. Gives the names of the shrunk findings, and the fingerprints of all.
  std::set<std::string> saved() const {
    std::set<std::string> all;
    folder().records();
    folder().history();
    if (!fs::exists(box.path("night/findings"))) return all;
    for (const runner::CaseFile& file : runner::read_cases(box.path("night/findings"))) {
      all.insert(file.fingerprint);
      if (!file.path.ends_with(runner::unshrunk_ending)) all.insert(file.path);
    }
    std::error_code ignored;
    for (const auto& file : fs::recursive_directory_iterator(box.path("night/fuzz"), ignored)) {
      if (!file.is_regular_file() || runner::is_being_written(file.path().string())) continue;
      EXPECT_TRUE(engine::from_fuzz_input(runner::read_file(file))) << file;
    }
    return all;
  }
};

TEST_F(NothingLost, AnInterruptEndsWithAReportAndNoFalseFinding) {
  for (const int signal : {SIGINT, SIGTERM}) {
    fs::remove_all(box.path("night"));
    Started night(box, "planted", nightly("1h", {"*/survivor"}));
    wait_until([&] { return !files_in("night/fuzz/planted/deadly/survivor").empty(); });
    signal == SIGINT ? night.signal_group(signal) : night.signal(signal);
    EXPECT_EQ(night.wait(), 3);
    EXPECT_FALSE(night.has_survivors());
    EXPECT_EQ(statuses()["planted/deadly/survivor"], "incomplete");
    EXPECT_THAT(box.read("night/report.html"), HasSubstr("did not finish"));
  }
}

TEST_F(NothingLost, AFindingIsSavedBeforeItIsShrunk) {
  Started check(box, "planted",
                {"check", "planted/slow/to_shrink", "--out", "night", "--json", "found.json"});
  wait_until([&] { return !saved().empty(); });
  check.signal_group(SIGINT);
  EXPECT_EQ(check.wait(), 1);
  const json finding = json::parse(box.read("found.json"))["results"][0]["findings"].at(0);
  EXPECT_EQ(finding["shrunk"], false);
  EXPECT_EQ(run({"replay", finding["file"]}).status, 1);

  run(nightly("0.1s", {"planted/slow/to_shrink"}));
  ASSERT_EQ(files_in("night/findings").size(), 1);
  EXPECT_EQ(results()[0]["findings"][0]["case"].dump(), R"({"L":6})");
}

TEST_F(NothingLost, TheSameCommandResumesAfterAKill) {
  const Words command = nightly("5s", {"*/one", "*/survivor"});
  Started night(box, "planted", command);
  wait_until([&] { return seconds_spent() > 2; });
  night.signal(SIGKILL);
  night.wait();
  const std::string name = folder().records()[0].night;
  EXPECT_THAT(box.read("night/summary.md"), HasSubstr("Incomplete"));
  EXPECT_EQ(run({"report", "night"}).status, 0);
  EXPECT_EQ(statuses()["the run"], "incomplete");

  const Finished resumed = run(command);
  EXPECT_EQ(resumed.status, 1);
  EXPECT_THAT(resumed.out, HasSubstr("Resuming night " + name));
  EXPECT_THAT(resumed.out, testing::ContainsRegex("for [0-3] s"));
  EXPECT_EQ(statuses(), (std::map<std::string, std::string>{{"planted/deadly/survivor", "pass"},
                                                            {"planted/wrong/one", "fail"}}));
  EXPECT_THAT(run(command).out, Not(HasSubstr("Resuming")));
}

TEST_F(NothingLost, ResumingKeepsAnError) {
  const Words command = nightly("1s", {"*/survivor"});
  ASSERT_EQ(run(command).status, 0);
  std::vector<runner::RunRecord> parts = folder().records();
  parts[0].finished = parts[0].devices[0].done = false;
  parts[0].results[0].status = runner::Status::error;
  folder().save(parts);
  EXPECT_EQ(run(command).status, 3);
}

using Thorough = NothingLost;

TEST_F(Thorough, FiftyKillsLoseNoFindingAndLeaveNoUnreadableFileOrWorker) {
  const Words command = nightly("3s", {"planted/wrong", "planted/unsafe", "*/abort", "*/survivor"});
  engine::Random random(1);
  std::set<std::string> before;
  size_t most_saved = 0;
  for (int kill = 0; kill < 50; ++kill) {
    // A new folder now and then, so that kills also meet first findings.
    if (kill % 10 == 0) {
      fs::remove_all(box.path("night"));
      before.clear();
    }
    Started night(box, "planted", command);
    std::this_thread::sleep_for(std::chrono::milliseconds(random.between(0, 900)));
    night.signal(SIGKILL);
    night.wait();
    wait_until([&] { return !night.has_survivors(); });
    const std::set<std::string> after = saved();
    EXPECT_THAT(before, testing::IsSubsetOf(after)) << "kill " << kill;
    before = after;
    most_saved = std::max(most_saved, after.size());
  }
  EXPECT_GT(most_saved, 0);
  EXPECT_EQ(run(command).status, 1);
  EXPECT_THAT(before, testing::IsSubsetOf(saved()));
}

TEST_F(NothingLost, ASecondRunOnAFolderIsTurnedAway) {
  const Started first(box, "planted", nightly("1h", {"*/survivor"}));
  wait_until([&] { return !folder().records().empty(); });
  const Finished second = run(nightly("1s", {"*/one"}));
  EXPECT_EQ(second.status, 3);
  EXPECT_THAT(second.err, HasSubstr("another run is using night"));

  EXPECT_EQ(run({"check", "*/one", "--out", "night"}).status, 1);
  EXPECT_EQ(folder().records()[0].verb, "nightly");
}

TEST_F(NothingLost, AFullDiskIsAnErrorThatNamesTheFile) {
  if (box.run("/bin/sh", {"-c", "unshare -rm mount -t tmpfs none empty"}).status != 0) {
    GTEST_SKIP() << "cannot mount a small file system";
  }
  const Finished night =
      box.run("/bin/sh", {"-c", R"(unshare -rm sh -c 'mount -t tmpfs -o size=40k none empty &&
                           "$0" nightly "*/survivor" --time 20s --out empty' "$0")",
                          SHAPEFUZZ_BIN_DIR "/planted"});
  EXPECT_EQ(night.status, 3);
  EXPECT_THAT(night.err, testing::ContainsRegex("cannot write .*empty/fuzz/.*: No space left"));
}

}  // namespace
}  // namespace sf::test
