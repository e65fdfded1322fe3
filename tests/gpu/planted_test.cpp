#include <gtest/gtest.h>

#include <cstdlib>

#include "tests/support/program.h"

namespace sf::test {
namespace {

class PlantedKernel : public testing::TestWithParam<std::string> {
 protected:
  static Finished check(const std::string& property) {
    return Sandbox().run("planted_gpu",
                         {"check", "planted/kernel/" + property, "--device", GetParam(), "--cases",
                          "300", "--no-explain", "--json", "-"});
  }
};

TEST_P(PlantedKernel, EachFaultShrinksToItsSmallestLength) {
  const Finished right = check("right");
  if (right.status == 3 && GetParam() == "cuda" && getenv("SHAPEFUZZ_REQUIRE_GPU") == nullptr) {
    GTEST_SKIP() << right.err;
  }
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
