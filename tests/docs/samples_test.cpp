// The manual's C++ samples, which extract.py adds to this program, do what their pages say.
#include <gtest/gtest.h>

#include <shapefuzz/find.h>

namespace {

TEST(Samples, TheReadmeFindsTheBroadcast) {
  const sf::FindResult result = sf::find("loss/mine/per_sample");
  ASSERT_EQ(result.findings.size(), 1);
  EXPECT_EQ(result.findings[0].dims.at("B"), 2);
}

TEST(Samples, TheGeneratorFindsTheBatchOfThree) {
  const sf::FindResult result = sf::find("demo");
  ASSERT_EQ(result.findings.size(), 1);
  EXPECT_EQ(result.findings[0].dims.at("B"), 3);
}

TEST(Samples, CorrectFunctionsPass) {
  for (const char* pattern :
       {"loss/mine/finite", "norm", "graph", "segmentation", "collate/*/round_trip",
        "kinematics/mine/round_trip", "optimizer/mine/matches_reference"}) {
    SHAPEFUZZ_EXPECT(pattern, {.cases = 30});
  }
}

}  // namespace
