#include <ATen/TensorOperators.h>
#include <gmock/gmock.h>
#include <gtest/gtest-spi.h>

#include <shapefuzz/find.h>
#include <shapefuzz/function.h>

#include "tests/support/program.h"

namespace sf {
namespace {

using at::Tensor;
using testing::HasSubstr;

template <class... Arguments>
std::string error_of(const char* signature, const Arguments&... arguments) {
  try {
    given(signature, arguments...);
  } catch (const std::runtime_error& error) {
    return error.what();
  }
  return "no error";
}

Tensor twice(const Tensor& x) { return x * 2; }

SHAPEFUZZ_PROPERTY("usage/short/holds", "x: f32[L]", [](const Tensor& x) { return x.size(0) < 7; });

TEST(Usage, SaysWhichParameterDoesNotFit) {
  EXPECT_THAT(error_of("x: f32[B]; k: int", [](const Tensor&, const Tensor&) {}),
              HasSubstr("k is an int, but parameter 2 of the function takes a tensor"));
  EXPECT_THAT(error_of("x: f32[B]; y: f32[B]", twice), HasSubstr("no parameter for y"));
  EXPECT_THAT(error_of("x: f32[B]", [](const Tensor&, double) {}),
              HasSubstr("no argument for parameter 2"));
  EXPECT_THAT(error_of("x: f32[B]", twice, matches([](at::TensorList x) { return x[0]; })),
              HasSubstr("parameter 1 of the reference"));
}

TEST(Usage, RefusesACheckThatCouldNeverFail) {
  EXPECT_THAT(error_of(
                  "x: f32[B]", [](const Tensor&) {}, finite()),
              HasSubstr("finite: it needs a function that returns"));
  EXPECT_THAT(error_of("x: f32[B]", twice, gradients_match()), HasSubstr("marked `grad`"));
  EXPECT_THAT(error_of("x: f32[B] contiguous", twice, layout_independent()),
              HasSubstr("`contiguous`"));
  EXPECT_THAT(error_of("x: f64[B]", twice, close_to_float64()), HasSubstr("f32"));
  EXPECT_THAT(error_of("x: f32[B]", twice, batch_independent("N")), HasSubstr("no dim \"N\""));
  EXPECT_THAT(error_of("x: f32[B,B]", twice, batch_independent("B")), HasSubstr("twice"));
  EXPECT_ANY_THROW(find(given("x: f32[B]", twice, device_independent())));
}

TEST(Usage, AnyCheckCanBeAskedForByName) {
  const auto inverse = [](const Tensor& x) { return 1 / x; };
  const FindResult result = find(given("x: f32[B]", inverse, Check{"finite"}), {.explain_time = 0});
  EXPECT_THAT(result.report, HasSubstr("want a finite value"));
  EXPECT_THAT(error_of("x: f32[B]", twice, Check{"finit"}), HasSubstr("did you mean \"finite\""));
  EXPECT_THAT(error_of("x: f32[B]", twice, Check{"finite", "B"}), HasSubstr("takes no text"));
  EXPECT_THAT(error_of("x: f32[B]", twice, Check{"finite", "", Tolerance{}}),
              HasSubstr("takes no tolerance"));
  EXPECT_THAT(error_of("x: f32[B]", twice, Check{"matches"}), HasSubstr("needs a reference"));
}

TEST(Usage, PassesEveryKindOfArgument) {
  // NOLINTNEXTLINE(performance-unnecessary-value-param): a list by value must fit too.
  const auto takes_all = [](std::vector<Tensor> xs, Tensor& y, int k, double scale, bool flag) {
    return std::ssize(xs) == y.size(0) && k >= 2 && k <= 5 && scale >= 0.5 && (flag || k == 3);
  };
  const FindResult result =
      find(given("xs: list[f32[~L], N]; y: i64[N]; k: int in 2..5; scale: float in 0.5..2; flag: "
                 "bool; where flag or k == 3",
                 takes_all));
  EXPECT_TRUE(result.findings.empty()) << result.report;
  EXPECT_EQ(result.cases, 1000);
}

TEST(Usage, TakesACustomGenerator) {
  const auto square = [](Source& source) {
    const int64_t size = source.dim("N", 1, 64);
    return source.array("matrix", f32, {size, size});
  };
  const FindResult result = find(given(
      square, [](const Array& matrix) { expect_equal(to_tensor(matrix).t(), to_tensor(matrix)); }));
  EXPECT_EQ(result.findings.at(0).dims.at("N"), 2);
  EXPECT_THAT(result.report, HasSubstr("f32[2,2]"));
}

TEST(Usage, AFalseTensorFails) {
  const auto equal = [](const Tensor& x, const Tensor& y) { return x.eq(y).all(); };
  EXPECT_EQ(find(given("x: f32[B]; y: f32[B]", equal), {.explain_time = 0}).findings.size(), 1);
}

TEST(Usage, NarrowParametersKeepToTheirRange) {
  const auto in_range = [](float share, size_t count, uint8_t byte) {
    return share < 1 && count <= 100 && byte >= 200;
  };
  const FindResult result = find(
      given("share: float in 0..<1; count: int; byte: int in 200..300", in_range), {.cases = 5000});
  EXPECT_TRUE(result.findings.empty()) << result.report;
}

TEST(Usage, ShrinksACrashAndGoesOn) {
  const FindResult result = find(given("x: f32[L]", [](const Tensor& x) {
    if (x.size(0) > 40) std::abort();
  }));
  EXPECT_EQ(result.findings.at(0).kind, "crash");
  EXPECT_EQ(result.findings.at(0).dims.at("L"), 41);
}

TEST(Usage, DiscardingEverythingIsNoPass) {
  EXPECT_THROW(find(given("x: f32[L]", [](const Tensor&) { assume(false); })), std::runtime_error);
}

TEST(Usage, CheckingNothingIsNoPass) {
  const auto could_not_run = [](const Property& property, const char* cause) {
    EXPECT_THAT([&] { find(property); },
                testing::ThrowsMessage<std::runtime_error>(HasSubstr(cause)));
  };
  const auto nan = [](const Tensor& x) { return x * NAN; };
  could_not_run(given("x: f32[L]", nan, matches(nan)), "both sides gave only NaN");
  could_not_run(given("x: f32[L]", [](const Tensor& x) { return x.ne(x); }), "mask.all()");
  could_not_run(given("x: f32[L]", [](const Tensor& x) { assume(x.size(0) == 7); }), "nearly all");
}

TEST(Usage, ASavedFindingRunsFirst) {
  const test::Sandbox sandbox;
  const std::string out = sandbox.path("out");
  EXPECT_TRUE(find("usage/short", {.cases = 1, .out = out}).findings.empty());
  EXPECT_EQ(find("usage/short", {.out = out}).findings.size(), 1);
  EXPECT_EQ(find("usage/short", {.cases = 1, .out = out}).findings.at(0).dims.at("L"), 7);
}

TEST(Usage, FailsAGoogleTestTest) {
  const test::Sandbox sandbox;
  const FindOptions options{.out = sandbox.path("out")};
  SHAPEFUZZ_EXPECT(given("x: f32[B]", twice, finite()), options);
  EXPECT_NONFATAL_FAILURE(SHAPEFUZZ_EXPECT("usage/short", options), "f32[L=7]");
  const auto asserts = [](const Tensor& x) { EXPECT_LT(x.size(0), 4); };
  const FindResult lost =
      detail::find_in_test(::testing::GTEST_FLAG(throw_on_failure),
                           *testing::UnitTest::GetInstance(), given("x: f32[L]", asserts), options);
  EXPECT_EQ(lost.findings.at(0).dims.at("L"), 4);
}

TEST(Usage, EachSearchOfATestHasItsOwnIdInEveryRepeat) {
  for (const int64_t started : {1, 2}) {
    EXPECT_EQ(detail::for_test({"Loss", "Sums", started}, {}).id, "Loss/Sums/holds");
    EXPECT_EQ(detail::for_test({"Loss", "Sums", started}, {}).id, "Loss/Sums-2/holds");
  }
}

}  // namespace
}  // namespace sf
