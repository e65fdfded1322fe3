// The script of `./run gpu-check`, with stand-ins for the programs that it builds and runs.
#include <gmock/gmock.h>

#include <set>

#include "tests/cli/stand_ins.h"

namespace sf::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class GpuCheck : public WithStandIns {
 protected:
  GpuCheck() {
    for (const char* name : {"nvidia-smi", "build", "kernels-tests", "gpu-tests", "cuda-tests",
                             "shapefuzz", "python3", "bench-kernels"}) {
      stand_in(name, "echo fine");
    }
    sandbox.write("site-packages/shapefuzz/_core.so", "");
  }

  int gpu_check(const std::vector<std::string>& steps = {}, int seconds = 570) const {
    std::vector<std::string> words = {"SHAPEFUZZ_PYTHON_PREFIX=.",
                                      source_path("scripts/gpu-check.sh"),
                                      ".",
                                      "out",
                                      std::to_string(seconds),
                                      "7"};
    words.insert(words.end(), steps.begin(), steps.end());
    words.insert(words.end(), {"--", "bin/build"});
    return run(words).status;
  }

  std::string summary() const { return sandbox.read("out/summary.md"); }
};

TEST_F(GpuCheck, TheSummaryCallsOnlyWhatRanAndPassedAPass) {
  EXPECT_EQ(gpu_check(), 0);
  EXPECT_THAT(summary(),
              AllOf(HasSubstr("| python | passed |"), HasSubstr("| benchmarks | passed |")));

  stand_in("bench-kernels", "exit 3");
  EXPECT_EQ(gpu_check(), 3);
  stand_in("gpu-tests", "echo the cause; echo 1 FAILED TEST; exit 1");
  EXPECT_EQ(gpu_check(), 1);
  EXPECT_THAT(summary(),
              AllOf(HasSubstr("| benchmarks | NOT RUN |"), HasSubstr("| planted-faults | FAILED |"),
                    HasSubstr("| 1 FAILED TEST |"), HasSubstr("~~~\nthe cause\n")));
}

TEST_F(GpuCheck, TestsThatWereSkippedOrNeverSelectedDidNotRun) {
  stand_in("kernels-tests", "echo '[  PASSED  ] 0 tests.'");
  stand_in("gpu-tests", "echo '[  PASSED  ] 1 test.'; echo '[  SKIPPED ] 1 test, listed below:'");
  stand_in("python3", "echo 'SKIPPED [6] test_cuda.py: this machine has no GPU'; echo 6 skipped");
  EXPECT_EQ(gpu_check({"kernel-tests", "planted-faults", "python"}), 3);
  EXPECT_THAT(summary(), AllOf(Not(HasSubstr("passed")), HasSubstr("| this machine has no GPU |")));

  remove(sandbox.path("site-packages/shapefuzz/_core.so"));
  EXPECT_EQ(gpu_check({"python"}), 3);
  EXPECT_THAT(summary(), HasSubstr("the module is not built"));
}

TEST_F(GpuCheck, MemcheckWatchesASearchOfEveryFusedKernel) {
  stand_in("shapefuzz", "exec '" SHAPEFUZZ_BIN_DIR R"(/shapefuzz' "$@")");
  // With no GPU, the command that the tool is given runs on the CPU.
  stand_in("compute-sanitizer", R"(while [ "$1" != /bin/bash ]; do shift; done
      for word; do shift; [ "$word" = cuda ] && word=cpu; set -- "$@" "$word"; done; "$@")");
  EXPECT_EQ(gpu_check({"compute-sanitizer"}), 0) << summary();
  const Finished watched{.out = sandbox.read("gpu-check/compute-sanitizer.json")};
  std::set<std::string> targets;
  for (const nlohmann::json& result : watched.results()) {
    const std::string id = result.at("id");
    if (result.at("cases") > 0) targets.insert(id.substr(0, id.rfind('/')));
  }
  EXPECT_THAT(targets, testing::ElementsAre("collate/fused", "kinematics/fused", "optimizer/fused",
                                            "segmentation/fused"));
}

// On a GPU each worker makes a context, which takes up to a second.
TEST_F(GpuCheck, ThoroughTheSearchesAndTheCorpusStartFewWorkers) {
  create_symlink(std::filesystem::path(SHAPEFUZZ_BIN_DIR "/libcount_forks.so"),
                 sandbox.path("count.so"));
  stand_in("shapefuzz", R"(for word; do shift; case $word in
        cuda) word=cpu ;; --compute-sanitizer) continue ;; esac; set -- "$@" "$word"; done
      LD_PRELOAD=./count.so exec ')" SHAPEFUZZ_BIN_DIR R"(/shapefuzz' "$@")");
  EXPECT_EQ(gpu_check(), 0) << summary();
  EXPECT_THAT(sandbox.read("forks").size(), AllOf(testing::Gt(20), testing::Lt(100)));
}

TEST_F(GpuCheck, ItLeavesOneSummaryAndOneArchive) {
  stand_in("shapefuzz", R"(while [ "$1" != --out ]; do shift; done
                           mkdir -p "$2/findings"; echo {} >"$2/findings/one.json")");
  EXPECT_EQ(gpu_check(), 0);
  EXPECT_EQ(run({"ls", "out"}).out, "details.tar.gz\nsummary.md\n");
  EXPECT_THAT(run({"tar", "-tzf", "out/details.tar.gz"}).out,
              AllOf(HasSubstr("/build.log"), HasSubstr("/python.log"),
                    HasSubstr("/fused-properties/findings/one.json")));
}

TEST_F(GpuCheck, OneLimitHoldsForTheBuildAndTheSteps) {
  stand_in("gpu-tests", "exec sleep 1000");
  EXPECT_EQ(gpu_check({"planted-faults"}, 16), 3);
  EXPECT_THAT(summary(), HasSubstr("| planted-faults | INCOMPLETE: out of time |"));

  stand_in("build", "exec sleep 1000");
  EXPECT_EQ(gpu_check({}, 14), 3);
  EXPECT_THAT(summary(), AllOf(HasSubstr("The build did not finish"), Not(HasSubstr("passed")),
                               HasSubstr("| corpus | NOT RUN | 0 | it was not built |")));
}

TEST_F(GpuCheck, ABuildThatFailsShowsItsErrorAndRunsNoOlderProgram) {
  stand_in("build", "echo 'pad.cu(3): error'; echo 'run: the build failed'; exit 3");
  EXPECT_EQ(gpu_check(), 1);
  EXPECT_THAT(summary(), AllOf(HasSubstr("pad.cu(3): error"), Not(HasSubstr("passed"))));
}

TEST_F(GpuCheck, ASignalStopsTheStepsAndStillLeavesASummary) {
  // Its parent is timeout, whose parent is a subshell of the script.
  stand_in("gpu-tests", R"sh(parent() { cut -d ' ' -f 4 "/proc/$1/stat"; }
                             kill "$(parent "$(parent $PPID)")"; exec sleep 1000)sh");
  EXPECT_EQ(gpu_check({"planted-faults", "benchmarks"}), 3);
  EXPECT_THAT(summary(), AllOf(HasSubstr("| planted-faults | INCOMPLETE: stopped |"),
                               HasSubstr("| benchmarks | NOT RUN |")));
}

}  // namespace
}  // namespace sf::test
