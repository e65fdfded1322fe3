#include <gtest/gtest.h>

#include "fuzz/cli/options.h"
#include "fuzz/property/errors.h"

namespace sf::cli {
namespace {

TEST(Duration, AsPeopleTypeIt) {
  for (const char* text : {"5400", "5400.0", "90m", "90 min", "90 Minutes", "1.5h", "1.5 hours",
                           "1h30m", "1 hr 30 mins", " 90m\r", "90\u00A0min", "5400000ms"}) {
    EXPECT_EQ(parse_duration("--time", text).count(), 5400) << text;
  }
}

TEST(Duration, OfZeroWhereThatMeansNever) {
  EXPECT_EQ(parse_duration("--explain-time", "0s", /*may_be_zero=*/true).count(), 0);
  EXPECT_THROW(parse_duration("--explain-time", " ", /*may_be_zero=*/true), runner::InputError);
}

TEST(Duration, ThatIsAmbiguousIsRefused) {
  for (const char* text : {"", "1,5h", "1:30", "1h30", "1 000", "1e3", "-5s", "0", "nan", "inf",
                           "1 m s", "2 months", "400d"}) {
    EXPECT_THROW(parse_duration("--time", text), runner::InputError) << text;
  }
}

}  // namespace
}  // namespace sf::cli
