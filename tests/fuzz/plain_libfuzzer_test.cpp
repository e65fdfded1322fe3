// The sanitizer build as an ordinary libFuzzer program.
#include <gmock/gmock.h>

#include "tests/support/program.h"

namespace sf::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

int64_t count_files(const fs::path& folder) {
  return std::distance(fs::directory_iterator(folder), {});
}

TEST(PlainLibFuzzer, ItsCrashFilesReplayAndShrink) {
  for (const auto& [id, minimum] : {std::pair{"planted/wrong/one", R"({"L":6})"},
                                    {"planted/deadly/segfault", R"({"L":5})"},
                                    {"planted/unsafe/heap_overflow", R"({"L":9})"}}) {
    const Sandbox box;
    const Finished fuzzed =
        box.run("planted-fuzz", {std::string("--property=") + id, "-seed=1", "-runs=100000",
                                 "-exact_artifact_path=crash-1"});
    EXPECT_NE(fuzzed.status, 0) << id;
    EXPECT_EQ(box.run("planted", {"replay", "crash-1"}).status, 1) << id;
    EXPECT_EQ(
        box.run("planted", {"shrink", "crash-1", "--json", "-"}).findings().at(0)["case"].dump(),
        minimum);
  }
}

TEST(PlainLibFuzzer, LikeEveryOtherSearchItDoesNotPassWithoutAComparison) {
  for (const std::vector<std::string>& words :
       {std::vector<std::string>{"--property=planted/idle/nan", "-runs=2000"},
        {"fuzz", "planted/idle", "--cases", "300"},
        {"check", "planted/idle"}}) {
    const Finished run = Sandbox().run("planted-fuzz", words);
    EXPECT_EQ(run.status, 3) << words[0];
    EXPECT_THAT(run.out + run.err, HasSubstr("both sides gave only NaN")) << words[0];
  }
}

TEST(PlainLibFuzzer, FillsAndMergesCorpusFoldersUnderTheNameOfItsProperty) {
  const Sandbox box;
  const fs::path program = box.path("planted-deadly-survivor_fuzzer");
  fs::create_symlink(SHAPEFUZZ_BIN_DIR "/planted-fuzz", program);
  fs::create_directory(box.path("found"));
  ASSERT_EQ(box.run(program, {"found", "-runs=3000", "-seed=1"}).status, 0);
  const int64_t found = count_files(box.path("found"));
  fs::copy(box.path("found"), box.path("again"));

  // libFuzzer starts itself again, and does not quote a path with spaces.
  ASSERT_EQ(
      box.run("/usr/bin/env", {"." / program.filename(), "-merge=1", "empty", "found", "again"})
          .status,
      0);
  EXPECT_GT(count_files(box.path("empty")), 10);
  EXPECT_LE(count_files(box.path("empty")), found);
}

TEST(PlainLibFuzzer, PassesTheBuildCheckOfClusterFuzzLiteEvenStripped) {
  const Sandbox box;
  const std::string name = "collate-aten-round_trip_fuzzer";
  ASSERT_EQ(box.run("/usr/bin/env", {"llvm-strip", "-o", name, SHAPEFUZZ_BIN_DIR "/shapefuzz-fuzz"})
                .status,
            0);
  EXPECT_NE(box.read(name).find("LLVMFuzzerTestOneInput"), std::string::npos);

  const Finished run =
      box.run("/usr/bin/env", {"ASAN_OPTIONS=detect_leaks=1", "./" + name, "--",
                               "-rss_limit_mb=2560", "-timeout=25", "-seed=1337", "-runs=4"});
  EXPECT_EQ(run.status, 0) << run.err;
  EXPECT_THAT(run.err, HasSubstr("Done 4 runs"));
  EXPECT_THAT(run.err, testing::Not(HasSubstr("ERROR: no interesting inputs")));
}

TEST(PlainLibFuzzer, AKnownFaultDoesNotStopIt) {
  const Finished run = Sandbox().run(
      "shapefuzz-fuzz", {"--property=collate/reported/round_trip", "-runs=500", "-seed=1"});
  EXPECT_EQ(run.status, 0);
  EXPECT_THAT(run.err, HasSubstr("Done 500 runs"));
}

TEST(PlainLibFuzzer, AFaultAtAnotherPlaceDoes) {
  const Sandbox box;
  box.write("typed.json",
            R"({"format": 1, "property": "planted/wrong/exceptions", "case": {"L": 3}})");
  ASSERT_EQ(box.run("planted", {"corpus", "add", "typed.json", "--when", "L > 2"}).status, 0);
  const Finished run = box.run("planted-fuzz", {"--property=planted/wrong/exceptions",
                                                "--corpus=corpus", "-runs=100000", "-seed=1"});
  EXPECT_NE(run.status, 0);
  EXPECT_THAT(run.err, HasSubstr("too long: "));
}

TEST(PlainLibFuzzer, APropertyThatAcceptsNoCaseIsNoPass) {
  EXPECT_EQ(Sandbox()
                .run("planted-fuzz", {"--property=planted/generator/discards", "-runs=100000"})
                .status,
            3);
}

TEST(PlainLibFuzzer, BytesOfAnotherOriginNeedTheirProperty) {
  const Sandbox box;
  box.write("crash-2", "\x01\xff any bytes");
  const Finished refused = box.run("planted", {"replay", "crash-2"});
  EXPECT_EQ(refused.status, 2);
  EXPECT_THAT(refused.err, HasSubstr("give --property"));
  EXPECT_EQ(
      box.run("planted", {"replay", "crash-2", "--property", "planted/deadly/survivor"}).status, 0);
}

}  // namespace
}  // namespace sf::test
