#include "fuzz/engine/expression.h"

#include <gtest/gtest.h>

namespace sf::engine {
namespace {

std::optional<int64_t> value_of(const std::string& text) {
  return Expression(text).evaluate({{"B", 3}, {"L", 65}, {"zero", 0}, {"notable", 2}});
}

std::string error_of(const std::string& text) {
  try {
    return "parsed: " + Expression(text).text();
  } catch (const ExpressionError& error) {
    return error.what();
  }
}

TEST(Expression, AgreesWithPython) {
  const std::vector<std::pair<std::string, int64_t>> examples = {{"1 + 2 * 3", 7},
                                                                 {"(1 + 2) * 3", 9},
                                                                 {"10 - 3 - 2", 5},
                                                                 {"-7 // 2", -4},
                                                                 {"-7 % 3", 2},
                                                                 {"7 % -3", -2},
                                                                 {"--B", 3},
                                                                 {"2 * -B", -6},
                                                                 {"1 < B < 4", 1},
                                                                 {"3 > 2 > 1", 1},
                                                                 {"1 < B < 3", 0},
                                                                 {"not B == 4", 1},
                                                                 {"zero or B", 3},
                                                                 {"B and L", 65},
                                                                 {"notable", 2},
                                                                 {"not zero and not B", 0},
                                                                 {"True or False and False", 1},
                                                                 {"L > 32 and L % 32 == 1", 1}};
  for (const auto& [text, value] : examples) EXPECT_EQ(value_of(text), value) << text;
}

TEST(Expression, HasNoValueWhereItCannotBeWorkedOut) {
  for (const char* text :
       {"1 // zero", "1 % zero", "missing", "not missing", "9223372036854775807 + 1"}) {
    EXPECT_EQ(value_of(text), std::nullopt) << text;
  }
  EXPECT_EQ(value_of("zero and 1 // zero"), 0);
  EXPECT_EQ(value_of("B or missing"), 3);
}

TEST(Expression, NamesThePlaceAndTheCause) {
  EXPECT_EQ(error_of("B = 3"), R"(column 3: expected an operator, found "="; did you mean "=="?)");
  EXPECT_EQ(error_of("B > 1 && L"),
            R"(column 7: expected an operator, found "&"; did you mean "and"?)");
  EXPECT_EQ(error_of("B >"), R"(column 4: expected a number, a name or "(", found the end)");
  EXPECT_EQ(error_of("(B"), R"x(column 3: expected ")", found the end)x");
  EXPECT_EQ(error_of("99999999999999999999"),
            R"(column 1: "99999999999999999999" is not a 64-bit integer)");
  EXPECT_EQ(error_of(std::string(1000, '(')), "column 66: nested over 64 deep");
}

}  // namespace
}  // namespace sf::engine
