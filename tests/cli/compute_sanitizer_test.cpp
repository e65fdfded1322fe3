// `--compute-sanitizer`, against a stand-in for NVIDIA's tool.
#include <gmock/gmock.h>

#include "tests/cli/stand_ins.h"

namespace sf::test {
namespace {

using testing::HasSubstr;

class ComputeSanitizer : public WithStandIns {
 protected:
  /// The tool prints `report` and exits with `tool_status`, after a run that had `own_status`.
  void give_tool(const std::string& report, int tool_status, int own_status) const {
    sandbox.write("report", report);
    stand_in("compute-sanitizer", R"(log=; while [ "$1" != /bin/bash ]; do
      case $1 in --log-file=*) log=${1#*=} ;; esac; shift; done
      if [ -n "$log" ]; then cat report >"$log"; else cat report; fi
      echo )" + std::to_string(own_status) +
                                      R"( >"$4"; exit )" + std::to_string(tool_status));
  }

  const std::string program = SHAPEFUZZ_BIN_DIR "/shapefuzz";
};

TEST_F(ComputeSanitizer, GetsTheSameCommandOnTheGpuWithoutTheMemoryCache) {
  stand_in("compute-sanitizer", R"(echo "$PYTORCH_NO_CUDA_MEMORY_CACHING $*")");
  const Finished memcheck = run({program, "check", "--compute-sanitizer", "*/fused"});
  EXPECT_EQ(memcheck.status, 3);
  EXPECT_THAT(memcheck.err, HasSubstr("did not finish the run"));
  EXPECT_THAT(memcheck.out, testing::StartsWith("1 --tool=memcheck "));
  EXPECT_THAT(memcheck.out, HasSubstr(" check --device=cuda --timeout=5m */fused\n"));

  const Finished racecheck =
      run({program, "replay", "--timeout", "1h", "--compute-sanitizer=racecheck"});
  EXPECT_THAT(racecheck.out, HasSubstr("--tool=racecheck "));
  EXPECT_THAT(racecheck.out, HasSubstr("replay --device=cuda --timeout 1h\n"));

  EXPECT_EQ(run({program, "replay", "--compute-sanitizer=other"}).status, 2);
  EXPECT_EQ(run({program, "replay", "--compute-sanitizer", "--device", "simt"}).status, 2);
  const Finished missing = sandbox.run("/usr/bin/env", {"PATH=" + sandbox.path("empty").string(),
                                                        program, "replay", "--compute-sanitizer"});
  EXPECT_EQ(missing.status, 3);
  EXPECT_THAT(missing.err, HasSubstr("CUDA Toolkit's bin"));
}

TEST_F(ComputeSanitizer, TheCommandThatItIsGivenRunsThisProgram) {
  stand_in("compute-sanitizer", R"(while [ "$1" != /bin/bash ]; do shift; done; "$@")");
  const Finished finished = run({program, "check", "no such property", "--compute-sanitizer"});
  EXPECT_EQ(finished.status, 2);
  EXPECT_THAT(finished.err, HasSubstr("no such property"));
}

TEST_F(ComputeSanitizer, PassesOnlyIfTheToolAndTheRunDo) {
  const auto replay = [&](int tool_status, int own_status) {
    give_tool("report\n", tool_status, own_status);
    return run({program, "replay", "--compute-sanitizer", "--json", "-"});
  };
  EXPECT_EQ(replay(0, 0).status, 0);
  EXPECT_EQ(replay(0, 2).status, 2);
  EXPECT_EQ(replay(0, 139).status, 3);
  EXPECT_EQ(replay(255, 0).status, 3);
  EXPECT_EQ(replay(1, 0).status, 1);
  EXPECT_EQ(replay(1, 0).err, "report\n");
}

TEST_F(ComputeSanitizer, ADeviceThatItDoesNotSupportIsNeitherAPassNorAFinding) {
  for (const int status : {0, 1}) {
    give_tool("========= COMPUTE-SANITIZER\n========= Error: Device not supported. Please refer\n",
              status, status);
    for (const char* json : {"results.json", "-"}) {
      const Finished finished = run({program, "check", "--compute-sanitizer", "--json", json});
      EXPECT_EQ(finished.status, 3);
      EXPECT_THAT(finished.err, HasSubstr("cannot watch this GPU, so no result above counts: "
                                          "Error: Device not supported. Please refer\n"));
    }
  }
  give_tool("========= Error: Race reported between Write access and Read access\n", 1, 0);
  const Finished race = run({program, "check", "--compute-sanitizer=racecheck"});
  EXPECT_EQ(race.status, 1);
  EXPECT_THAT(race.out, HasSubstr("Race reported"));
}

TEST_F(ComputeSanitizer, AReplayThatWouldSkipEveryCaseIsNoPass) {
  give_tool("", 0, 0);
  sandbox.write("case.json", R"({"format": 1, "property": "collate/fused/round_trip",
                                 "expect": "pass", "requires": ["simt"], "case": {}})");
  const Finished finished = run({program, "replay", "case.json", "--compute-sanitizer"});
  EXPECT_EQ(finished.status, 3);
  EXPECT_THAT(finished.err, HasSubstr("every case would be skipped on a GPU; case.json requires"));
}

}  // namespace
}  // namespace sf::test
