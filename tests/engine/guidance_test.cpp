// How time is shared among searches.
#include <gmock/gmock.h>

#include "fuzz/search/time_sharing.h"

namespace sf {
namespace {

using runner::Seconds;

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
