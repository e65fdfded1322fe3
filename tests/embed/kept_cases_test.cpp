#include <gmock/gmock.h>

#include "tests/support/program.h"

namespace sf::test {
namespace {

TEST(KeptCases, OfATestThatIsGoneFailTheSuite) {
  const Sandbox sandbox;
  const auto run_with_a_case_of = [&](const std::string& id) {
    sandbox.write("corpus/case.json", R"({"format": 1, "case": {}, "property": ")" + id + "\"}");
    return sandbox.run("user_tests", {"--gtest_filter=Kept.Renamed"});
  };
  for (const char* id : {"Kept/Renamed/holds", "Kept/Cases-2/holds", "Other/Named/holds"}) {
    EXPECT_EQ(run_with_a_case_of(id).status, 0) << id;
  }
  const Finished lost = run_with_a_case_of("Kept/Named/holds");
  EXPECT_EQ(lost.status, 1);
  EXPECT_THAT(lost.out, testing::HasSubstr("corpus/case.json is never run: there is no test"));
}

}  // namespace
}  // namespace sf::test
