#include <gtest/gtest.h>

#include <cstdlib>

#include "tests/support/gpu.h"
#include "tests/support/program.h"

namespace sf::test {
namespace {

/// Status 3 has other causes too, such as a broken driver or a worker that could not start.
bool lacks_only_a_gpu(const Finished& run) {
  return run.status == 3 && run.err.find("no GPU is usable") != std::string::npos &&
         !machine_has_gpu();
}

TEST(Skipping, IsOnlyForAMachineWithNoGpu) {
  if (machine_has_gpu()) GTEST_SKIP() << "this machine's GPU cannot be hidden";
  const Finished no_gpu{.status = 3, .err = "shapefuzz: --device cuda: no GPU is usable; is there"};
  EXPECT_TRUE(lacks_only_a_gpu(no_gpu));
  EXPECT_FALSE(lacks_only_a_gpu({.status = 3, .err = "shapefuzz: a worker could not start"}));

  const Sandbox sandbox;
  sandbox.write("nvidia-smi", "#!/bin/sh\necho 'GPU 0: NVIDIA H100'\n");
  permissions(sandbox.path("nvidia-smi"), std::filesystem::perms::owner_all);
  const std::string path = getenv("PATH");
  setenv("PATH", (sandbox.path("").string() + ":" + path).c_str(), 1);
  EXPECT_FALSE(lacks_only_a_gpu(no_gpu));
  setenv("PATH", path.c_str(), 1);
}

class PlantedKernel : public testing::TestWithParam<std::string> {
 protected:
  /// Each failure on a GPU costs a context, so the search ends at its first.
  static Finished check(const std::string& property) {
    return Sandbox().run("planted_gpu", {"check", "planted/kernel/" + property, "--device",
                                         GetParam(), "--cases", "300", "--fail-fast", "--jobs", "1",
                                         "--timeout", "1m", "--no-explain", "--json", "-"});
  }
};

TEST_P(PlantedKernel, EachFaultShrinksToItsSmallestLength) {
  const Finished right = check("right");
  if (lacks_only_a_gpu(right)) GTEST_SKIP() << "this machine has no GPU";
  ASSERT_EQ(right.status, 0) << right.err;
  for (const auto& [fault, length] : {std::pair{"dropped_tail", 33},
                                      {"missing_atomic", 2},
                                      {"write_past_end", 1},
                                      {"illegal_address", 41},
                                      {"device_assert", 41},
                                      {"block_too_large", 1025}}) {
    const Finished run = check(fault);
    ASSERT_EQ(run.status, 1) << fault << ": " << run.err;
    EXPECT_EQ(run.findings().at(0).at("dims").at("L"), length) << fault;
  }
}

INSTANTIATE_TEST_SUITE_P(On, PlantedKernel, testing::Values(SHAPEFUZZ_DEVICES),
                         [](const auto& device) { return device.param; });

}  // namespace
}  // namespace sf::test
