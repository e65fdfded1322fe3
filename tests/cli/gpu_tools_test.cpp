// The commands for a GPU machine, against stand-ins for that machine's programs.
#include <gmock/gmock.h>

#include <cstdlib>

#include "tests/support/program.h"

namespace sf::test {
namespace {

using testing::HasSubstr;

class GpuTools : public testing::Test {
 protected:
  void stand_in(const std::string& name, const std::string& script) const {
    sandbox.write("bin/" + name, "#!/bin/sh\n" + script + "\n");
    permissions(sandbox.path("bin/" + name), std::filesystem::perms::owner_all);
  }

  Finished run(std::vector<std::string> command) const {
    command.insert(command.begin(), "PATH=" + sandbox.path("bin").string() + ":" + getenv("PATH"));
    return sandbox.run("/usr/bin/env", command);
  }

  Finished gpu_check() const { return run({source_path("scripts/gpu-check.sh"), ".", "out", "7"}); }

  const Sandbox sandbox;
};

TEST_F(GpuTools, ComputeSanitizerGetsTheSameReplayOnTheGpuWithoutTheMemoryCache) {
  stand_in("compute-sanitizer", R"(echo "$PYTORCH_NO_CUDA_MEMORY_CACHING $*")");
  const std::string program = SHAPEFUZZ_BIN_DIR "/shapefuzz";
  const Finished memcheck = run({program, "replay", "--compute-sanitizer", "case.json"});
  EXPECT_EQ(memcheck.status, 3);
  EXPECT_THAT(memcheck.err, HasSubstr("did not finish the replay"));
  EXPECT_THAT(memcheck.out, testing::StartsWith("1 --tool=memcheck "));
  EXPECT_THAT(memcheck.out, HasSubstr("/shapefuzz replay --device=cuda --timeout=5m case.json\n"));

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

TEST_F(GpuTools, ComputeSanitizerPassesOnlyIfTheToolAndTheReplayDo) {
  const auto replay = [&](const std::string& tool_status, const std::string& replay_status) {
    stand_in("compute-sanitizer", R"(while [ "$1" != /bin/sh ]; do
      case $1 in --log-file=*) echo report >"${1#*=}" ;; esac; shift; done
      "$1" "$2" "$3" "$4" sh -c 'exit )" +
                                      replay_status + "'; exit " + tool_status);
    const std::string program = SHAPEFUZZ_BIN_DIR "/shapefuzz";
    return run({program, "replay", "--compute-sanitizer", "--json", "-"});
  };
  EXPECT_EQ(replay("0", "0").status, 0);
  EXPECT_EQ(replay("0", "2").status, 2);
  EXPECT_EQ(replay("0", "139").status, 3);
  EXPECT_EQ(replay("255", "0").status, 3);
  EXPECT_EQ(replay("1", "0").status, 1);
  EXPECT_EQ(replay("1", "0").err, "report\n");
}

TEST_F(GpuTools, CudaIsRefusedForAGpuThatItCannotBuildFor) {
  stand_in("nvidia-smi", R"(if [ "$1" = -L ]; then echo 'GPU 0: V100'; else echo 7.0; fi)");
  const Finished finished = run({"SHAPEFUZZ_CACHE=cache", source_path("run"), "--cuda", "list"});
  EXPECT_EQ(finished.status, 3);
  EXPECT_THAT(finished.err, HasSubstr("compute capability 7.5"));
  EXPECT_FALSE(exists(sandbox.path("cache")));
}

TEST_F(GpuTools, TheSummaryCallsOnlyWhatRanAndPassedAPass) {
  for (const char* name :
       {"nvidia-smi", "kernels-tests", "fused-tests", "gpu-tests", "shapefuzz", "bench-kernels"}) {
    stand_in(name, "echo fine");
  }
  EXPECT_EQ(gpu_check().status, 0);
  EXPECT_THAT(sandbox.read("out/summary.md"), HasSubstr("| benchmarks | passed |"));

  stand_in("bench-kernels", "exit 3");
  EXPECT_EQ(gpu_check().status, 3);
  stand_in("gpu-tests", "echo 1 FAILED TEST; exit 1");
  EXPECT_EQ(gpu_check().status, 1);
  const std::string summary = sandbox.read("out/summary.md");
  EXPECT_THAT(summary, HasSubstr("| benchmarks | NOT RUN |"));
  EXPECT_THAT(summary, HasSubstr("| planted-faults | FAILED |"));
  EXPECT_THAT(summary, HasSubstr("| 1 FAILED TEST |"));
}

TEST_F(GpuTools, RunRefusesBeforeItInstallsAnything) {
  stand_in("nvidia-smi", "echo No devices were found; exit 6");
  const auto refusal = [&](std::vector<std::string> words) {
    words.insert(words.begin(), {"SHAPEFUZZ_CACHE=cache", source_path("run")});
    const Finished finished = run(words);
    return std::to_string(finished.status) + " " + finished.err;
  };
  EXPECT_THAT(refusal({"gpu-check"}), HasSubstr("3 run: gpu-check: nvidia-smi shows no GPU"));
  EXPECT_THAT(refusal({"--cuda", "--system", "list"}), HasSubstr("2 run: give only one"));
  EXPECT_THAT(refusal({"--system", "--deps", "empty", "list"}), HasSubstr("2 run: --deps needs"));
  EXPECT_THAT(refusal({"--system", "pack-deps", "x"}), HasSubstr("2 run: pack-deps works with"));
  EXPECT_FALSE(exists(sandbox.path("cache")));
}

TEST_F(GpuTools, PackDepsLeavesAnotherFolderAlone) {
  sandbox.write("mine/lib/keep", "mine");
  const Finished packed = run({source_path("scripts/pack-deps.sh"), "/", "mine"});
  EXPECT_EQ(packed.status, 2);
  EXPECT_EQ(sandbox.read("mine/lib/keep"), "mine");
}

}  // namespace
}  // namespace sf::test
