// What a fuzzer is told about shapes, and how time is shared.
#include <gmock/gmock.h>

#include <set>

#include "fuzz/corpus/case_file.h"
#include "fuzz/engine/build.h"
#include "fuzz/engine/traits.h"
#include "fuzz/search/time_sharing.h"

namespace sf {
namespace {

using runner::Seconds;

std::set<uint64_t> traits_of(const std::string& typed) {
  const auto generator = [](Source& src) {
    const Shape shape = {src.dim("H", 1, 99), src.dim("W", 1, 99)};
    const DType dtype = src.pick("dtype", std::vector{f32, f16});
    src.array("x", dtype, shape, {}, src.layout("layout", 2));
  };
  std::set<uint64_t> traits;
  for_each_trait(*engine::replay(generator, runner::parse_tree(typed)),
                 [&](uint64_t trait) { traits.insert(trait); });
  return traits;
}

TEST(Traits, TellShapesApartByWhatBreaksKernelsAndByNothingElse) {
  const std::set<uint64_t> plain = traits_of(R"({"H": 20, "W": 22})");
  EXPECT_EQ(traits_of(R"({"H": 26, "W": 28, "x": {"fill": "ones"}})"), plain);
  for (const char* other :
       {R"({"H": 22, "W": 22})", R"({"H": 20, "W": 17})", R"({"H": 20, "W": 16})",
        R"({"H": 20, "W": 31})", R"({"H": 20, "W": 44})", R"({"H": 20, "W": 22, "dtype": "f16"})",
        R"({"H": 20, "W": 22, "layout": {"order": [1, 0]}})"}) {
    EXPECT_THAT(traits_of(other), testing::Not(testing::IsSubsetOf(plain))) << other;
  }
}

/// Search 0 always makes progress, 1 never does, and 2 is over after its first turn.
std::vector<double> shares_of(Seconds total) {
  runner::TimeSharing sharing(3, total);
  std::vector<double> spent(3);
  for (Seconds left = total; const auto turn = sharing.next(left); left -= turn->length) {
    spent[turn->search] += turn->length.count();
    sharing.record(turn->search, turn->length, turn->search == 0);
    if (turn->search == 2) sharing.close(2);
  }
  return spent;
}

TEST(TimeSharing, FavoursProgressAndStarvesNothing) {
  const std::vector<double> spent = shares_of(Seconds(36000));
  EXPECT_DOUBLE_EQ(spent[0] + spent[1] + spent[2], 36000);
  EXPECT_NEAR(spent[0] / spent[1], 8, 0.5);
  EXPECT_EQ(spent[2], 60);
}

TEST(TimeSharing, SharesAShortTimeEqually) {
  EXPECT_THAT(shares_of(Seconds(1.5)), testing::Each(testing::DoubleEq(0.5)));
}

}  // namespace
}  // namespace sf
