// How `./run` chooses a toolchain, and what it refuses before it installs one.
#include <gmock/gmock.h>

#include "tests/cli/stand_ins.h"

namespace sf::test {
namespace {

using testing::HasSubstr;

class Toolchain : public WithStandIns {
 protected:
  void give_gpu(const std::string& capability) const {
    stand_in("nvidia-smi",
             R"(if [ "$1" = -L ]; then echo 'GPU 0: Any'; else echo )" + capability + "; fi");
  }

  /// The status and the message.
  std::string refusal(std::vector<std::string> words) const {
    words.insert(words.begin(), {"SHAPEFUZZ_CACHE=cache", source_path("run")});
    const Finished finished = run(words);
    EXPECT_FALSE(exists(sandbox.path("cache")));
    return std::to_string(finished.status) + " " + finished.err;
  }
};

TEST_F(Toolchain, CudaIsRefusedForAGpuThatItCannotBuildFor) {
  give_gpu("7.0");
  EXPECT_THAT(refusal({"--cuda", "list"}),
              HasSubstr("3 run: CUDA 13 needs a GPU of compute capability 7.5"));
}

TEST_F(Toolchain, RunRefusesBeforeItInstallsAnything) {
  stand_in("nvidia-smi", "echo No devices were found; exit 6");
  EXPECT_THAT(refusal({"gpu-check"}), HasSubstr("3 run: gpu-check: nvidia-smi shows no GPU"));
  EXPECT_THAT(refusal({"gpu-check", "pyton"}), HasSubstr("2 run: gpu-check takes --out DIR"));
  EXPECT_THAT(refusal({"gpu-check", "--seconds", "9m"}), HasSubstr("2 run: gpu-check: --seconds"));
  EXPECT_THAT(refusal({"--cuda", "--system", "list"}), HasSubstr("2 run: give only one"));
  EXPECT_THAT(refusal({"--system", "--deps", "empty", "list"}), HasSubstr("2 run: --deps needs"));
  EXPECT_THAT(refusal({"wheel", "3.9"}), HasSubstr("2 run: wheel takes --out DIR and these"));
  EXPECT_THAT(refusal({"--system", "pack-deps", "x"}), HasSubstr("2 run: pack-deps works with"));
}

TEST_F(Toolchain, PackDepsLeavesAnotherFolderAlone) {
  sandbox.write("mine/lib/keep", "mine");
  const Finished packed = run({source_path("scripts/pack-deps.sh"), "/", "mine"});
  EXPECT_EQ(packed.status, 2);
  EXPECT_EQ(sandbox.read("mine/lib/keep"), "mine");
}

/// A machine with a GPU and no conda. `./run` is a copy, whose CMake only says what it was given.
class ToolchainWithoutConda : public Toolchain {
 protected:
  ToolchainWithoutConda() {
    give_gpu("9.0");
    stand_in("cmake", R"(echo "cmake $*"; exit 1)");
    for (const char* name : {"ninja", "c++", "nvcc"}) stand_in(name, "");
    for (const char* name : {"apt-get", "apt-cache", "dpkg-query", "sudo"})
      stand_in(name, "exit 1");
    for (const char* name :
         {"run", "scripts", "environment.yml", "environment-cuda.yml", "CMakePresets.json"}) {
      copy(source_path(name), sandbox.path(name), std::filesystem::copy_options::recursive);
    }
  }

  std::string said_by(std::vector<std::string> words) const {
    words.insert(words.begin(), {"-i", "PATH=" + sandbox.path("bin").string() + ":/usr/bin:/bin",
                                 "SHAPEFUZZ_CACHE=cache", "Torch_ROOT=torch", "./run"});
    return sandbox.run("/usr/bin/env", words).err;
  }
};

TEST_F(ToolchainWithoutConda, ATorchWithCudaIsUsed) {
  sandbox.write("torch/lib/libtorch_cuda.so", "");
  for (const char* verb : {"gpu-check", "check"}) {
    EXPECT_THAT(said_by({verb}),
                testing::ContainsRegex("cmake .*build/system .*-DTorch_ROOT=torch .*"
                                       "-DTORCH_CUDA_ARCH_LIST=9.0"));
  }
  EXPECT_THAT(said_by({"fuzz"}), HasSubstr("uses --apt, which leaves the GPU unused"));
}

TEST_F(ToolchainWithoutConda, WithNoSuchTorchWorkForTheGpuIsRefusedAndOtherWorkIsTold) {
  const std::string refused =
      "run: there is a GPU, but no toolchain with CUDA; install micromamba, or else nvcc and a "
      "torch with CUDA for python3\n";
  EXPECT_EQ(said_by({"gpu-check"}), refused);
  EXPECT_EQ(said_by({"check", "--device=cuda"}), refused);
  EXPECT_THAT(said_by({"check"}), HasSubstr("uses --apt, which leaves the GPU unused"));
}

}  // namespace
}  // namespace sf::test
