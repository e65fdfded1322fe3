// In C++, a known fault covers one assertion or one call of an operator.
#include <ATen/TensorOperators.h>
#include <gmock/gmock.h>

#include <shapefuzz/find.h>
#include <shapefuzz/function.h>

#include "tests/support/program.h"

namespace sf {
namespace {

using at::Tensor;

/// Keeps what `body` does while it is not `broken`, for every case. Gives what is new once it is.
std::vector<FindResult::Finding> news_of(const std::function<void(const Tensor&, bool)>& body) {
  const test::Sandbox box;
  const auto search = [&](bool broken, const std::string& out) {
    return find(given("x: f32[L] in 0..1", [&](const Tensor& x) { body(x, broken); }),
                {.cases = 200, .explain_time = 0, .corpus = box.path("empty"), .out = out});
  };
  nlohmann::json file =
      nlohmann::json::parse(box.read(search(false, box.path("out")).findings.at(0).file));
  file.update({{"expect", "fail"}, {"when", "L > 0"}});
  box.write("empty/kept.json", file.dump());
  const FindResult before = search(false, "");
  EXPECT_TRUE(before.findings.empty() && before.known.size() == 1) << before.report;
  return search(true, "").findings;
}

TEST(KnownPlaces, AnotherAssertionWithTheSameLabelIsNew) {
  const auto news = news_of([](const Tensor& x, bool broken) {
    if (broken && x.size(0) > 20) expect_shape(x, {20});
    if (x.size(0) > 6) expect_shape(x, {6});
  });
  ASSERT_EQ(news.size(), 1);
  EXPECT_EQ(news[0].cause, "shape");
  EXPECT_EQ(news[0].dims.at("L"), 21);
}

TEST(KnownPlaces, AnotherOperatorWithTheSameMessageIsNew) {
  const auto news = news_of([](const Tensor& x, bool broken) {
    if (broken && x.size(0) > 20) std::ignore = x * x.new_ones({2});
    if (x.size(0) > 6) std::ignore = x + x.new_ones({2});
  });
  ASSERT_EQ(news.size(), 1);
  EXPECT_THAT(news[0].message, testing::HasSubstr("The size of tensor a (21)"));
}

TEST(KnownPlaces, AnotherOfGoogleTestsAssertionsIsNew) {
  const auto news = news_of([](const Tensor& x, bool broken) {
    GTEST_FLAG_SET(throw_on_failure, true);
    bool fits = !broken || x.size(0) <= 20;
    EXPECT_TRUE(fits);
    fits = x.size(0) <= 6;
    EXPECT_TRUE(fits);
  });
  ASSERT_EQ(news.size(), 1);
  EXPECT_EQ(news[0].dims.at("L"), 21);
}

}  // namespace
}  // namespace sf
