// The challenges' results, and the enumeration that proves the tensor faults' minima.
#include <gmock/gmock.h>

#include "bench/peers/challenges.h"
#include "bench/peers/enumerate.h"
#include "tests/support/shrinking.h"

namespace sf::bench {
namespace {

using testing::Contains;
using testing::Not;
using testing::UnorderedElementsAre;

TEST(ChallengesThorough, EverySeedReachesTheMinimum) {
  for (const Challenge& challenge : challenges()) {
    Counterexample input;
    test::FaultOracle oracle(
        [&](Source& src) { return (input = challenge.draw(src)).has_value(); });
    for (uint64_t seed = 0; seed < 100; ++seed) {
      const auto found = oracle.first_failure(seed);
      ASSERT_TRUE(found) << challenge.name << ", seed " << seed;
      oracle.rebuild(engine::shrink(*found, oracle).tree, engine::max_case_elements);
      ASSERT_THAT(challenge.smallest, Contains(input.value_or("")))
          << challenge.name << ", seed " << seed;
    }
  }
}

std::vector<std::string> cases_below(const engine::Generator& generator, const char* limit) {
  std::vector<std::string> texts;
  for_each_case_below(generator, engine::replay(generator, runner::parse_tree(limit))->tree,
                      [&](const engine::Case& item) { texts.push_back(test::text_of(item)); });
  return texts;
}

TEST(Enumerate, ShapesWithFewerElementsOrLowerSizes) {
  const auto matrix = [](Source& src) {
    const Shape shape = {src.dim("H", 1, 100), src.dim("W", 1, 100)};
    src.array("x", u8, shape, Values::between(0, 0));
  };
  std::vector<std::string> texts = cases_below(matrix, R"({"H": 2, "W": 2})");
  std::erase_if(texts, [](const std::string& text) { return text.find('x') != std::string::npos; });
  EXPECT_THAT(texts, UnorderedElementsAre("{}", R"({"W": 2})", R"({"W": 3})", R"({"W": 4})",
                                          R"({"H": 2})", R"({"H": 3})"));
}

TEST(Enumerate, EveryTreeWithFewerJoints) {
  const auto tree = [](Source& src) {
    src.list("joints", 1, 100, [](Source& joint) { return joint.earlier("parent"); });
  };
  // 1, 1, 2 and 6 trees have 1 to 4 joints, and the limit is the first with 5.
  EXPECT_EQ(cases_below(tree, R"({"joints": [{}, {}, {}, {}, {}]})").size(), 10U);
}

TEST(Enumerate, ValuesInTwoArrays) {
  const auto pair = [](Source& src) {
    src.array("a", u8, {1}, Values::between(0, 9));
    src.array("b", u8, {1}, Values::between(0, 9));
  };
  const std::vector<std::string> texts = cases_below(pair, R"({"a": [7], "b": [2]})");
  EXPECT_THAT(texts, Contains(R"({"a": [6], "b": [5]})"));
  EXPECT_THAT(texts, Not(Contains(R"({"a": [7], "b": [3]})")));
}

TEST(Enumerate, RefusesWhatItCannotCover) {
  const auto real = [](Source& src) { src.real("x", 0, 1); };
  EXPECT_THROW(cases_below(real, R"({"x": 1.0})"), std::invalid_argument);
}

}  // namespace
}  // namespace sf::bench
