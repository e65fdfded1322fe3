#include <gmock/gmock.h>

#include "bench/table.h"
#include "fuzz/corpus/files.h"
#include "tests/support/program.h"

namespace sf::bench {
namespace {

using testing::HasSubstr;

bool is_flagged(Estimate before, Estimate now, const char* unit = times_faster) {
  std::vector<Row> rows = {{.name = "pad", .value = now.value, .unit = unit, .noise = now.noise}};
  flag_regressions(rows, {{"pad", before}});
  return !rows[0].met;
}

TEST(Estimate, OneHeldUpRunMovesNeitherValueNorNoise) {
  const Estimate calm = estimate_of({9, 10, 10, 11, 12});
  const Estimate disturbed = estimate_of({9, 10, 10, 11, 500});
  EXPECT_EQ(disturbed.value, 10);
  EXPECT_EQ(disturbed.noise, calm.noise);
  EXPECT_NEAR(calm.noise, 0.083, 0.001);
}

TEST(Baseline, OnlyAFallBeyondTheNoiseOfBothRunsIsFlagged) {
  EXPECT_TRUE(is_flagged({20, 0.01}, {18, 0.01}));
  EXPECT_FALSE(is_flagged({20, 0.01}, {19.5, 0.01}));
  EXPECT_FALSE(is_flagged({20, 0.05}, {18, 0.01}));
  EXPECT_FALSE(is_flagged({20, 0.01}, {18, 0.05}));
  EXPECT_FALSE(is_flagged({20, 0.01}, {40, 0.01}));
  EXPECT_FALSE(is_flagged({20, 0.01}, {1, 0.01}, "ms"));
}

TEST(Baseline, ReadsWhatTheTableWrites) {
  const test::Sandbox sandbox;
  publish({{.name = "pad", .value = 20, .unit = times_faster, .noise = 0.25},
           {.name = "time", .value = 1, .unit = "ms"}},
          sandbox.path("b.json"));
  const Baseline baseline = read_baseline(sandbox.path("b.json"));
  ASSERT_EQ(baseline.size(), 1);
  EXPECT_EQ(baseline.at("pad").value, 20);
  EXPECT_EQ(baseline.at("pad").noise, 0.25);
}

TEST(Baseline, AFileWithNothingToCompareIsAnError) {
  const test::Sandbox sandbox;
  for (const char* text : {"", "[]", R"({"benchmarks": []})", R"({"rows": []})"}) {
    const std::string path = sandbox.path(sandbox.write("b.json", text));
    EXPECT_THAT([&] { read_baseline(path); },
                testing::ThrowsMessage<runner::BadFile>(HasSubstr("b.json: ")));
  }
}

}  // namespace
}  // namespace sf::bench
