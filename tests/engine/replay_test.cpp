// Stored cases: what they make, and what is said of those that do not fit.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cmath>

#include "fuzz/corpus/typed.h"
#include "tests/support/shrinking.h"

namespace sf {
namespace {

using testing::ElementsAre;

std::vector<Array> draw_samples(Source& src) {
  const DType dtype = src.pick("dtype", std::vector{f32, i64, f64});
  return src.list("samples", 1, 3, [&](Source& sample) {
    return sample.array("values", dtype, sample.shape("shape", 1, 3, 1, 1000), Values::any());
  });
}

Array only_sample(const std::string& sample, const std::string& dtype = "f32") {
  return runner::typed_input(draw_samples,
                             R"({"dtype": ")" + dtype + R"(", "samples": [)" + sample + "]}")[0];
}

std::string error_of(std::string_view json) {
  try {
    runner::typed_input(draw_samples, json);
  } catch (const engine::CaseError& error) {
    return error.what();
  }
  return "no error";
}

TEST(Replay, AMissingDrawIsSimplest) {
  const std::vector<Array> samples = runner::typed_input(draw_samples, "{}");
  ASSERT_EQ(samples.size(), 1);
  EXPECT_EQ(type_string(samples[0]) + values_string(samples[0]), "f32[1][0]");
}

TEST(Replay, ATypedCaseMayBeFarLargerThanARandomOne) {
  EXPECT_THAT(only_sample(R"({"shape": [3, 915, 608]})").shape(), ElementsAre(3, 915, 608));
}

TEST(Replay, OverridesComeInAnyOrderAndTheLastOfAPlaceWins) {
  const Array sample = only_sample(R"({"shape": [4], "values": {"set": [
      {"at": [3], "value": 1}, {"at": [0], "value": 2}, {"at": [3], "value": 3},
      {"at": [1], "value": 4}, {"at": [1], "value": 0}]}})");
  EXPECT_THAT(sample.reals(), ElementsAre(2, 0, 0, 3));
}

TEST(Replay, NeverRepairs) {
  EXPECT_EQ(error_of(R"({"samples": [{}, {"shap": [2]}]})"),
            R"(case.samples[1].shap: no such draw; did you mean "shape"?)");
  EXPECT_EQ(error_of(R"({"samples": [{"shape": [2, 0]}]})"),
            "case.samples[0].shape[1]: 0 is not an integer in 1..1000");
  EXPECT_EQ(error_of(R"({"samples": [{"shape": [2.5]}]})"),
            "case.samples[0].shape[0]: 2.5 is not an integer in 1..1000");
  EXPECT_EQ(error_of(R"({"samples": []})"), "case.samples: has 0 elements, but must have 1..3");
  EXPECT_EQ(error_of(R"({"samples": [3]})"),
            "case.samples[0]: expected an object, found the number 3");
  EXPECT_EQ(error_of(R"({"samples": 3})"), "case.samples: expected a list, found the number 3");
  EXPECT_EQ(error_of(R"({"dtype": "f33"})"),
            R"(case.dtype: cannot be the text "f33"; did you mean "f32"?)");
  EXPECT_EQ(error_of(R"({"samples": [{"shape": [2], "values": [1]}]})"),
            "case.samples[0].values: expected a list of 2, found a list of 1");
  EXPECT_EQ(error_of(R"({"samples": [{"shape": [2, 1], "values": [[1], [true]]}]})"),
            "case.samples[0].values[1][0]: expected a number, found true");
  EXPECT_EQ(error_of(R"({"samples": [{"values": {"set": [{"at": [1], "value": 1}]}}]})"),
            "case.samples[0].values.set[0].at[0]: 1 is not an integer in 0..0");
  EXPECT_EQ(error_of(R"({"samples": [{"shape": [1000, 1000, 1000]}]})"),
            "case.samples[0].values: the case's arrays hold over 268435456 elements");
  EXPECT_EQ(error_of(R"({"dtype": "f32", "dtype": "f64"})"),
            R"(the key "dtype" appears twice in one object)");
}

TEST(Replay, KeepsEverySpecialValueThroughStrictJson) {
  const std::string reals =
      R"({"dtype": "f64", "samples": [{"shape": [5], "values": ["nan", "inf", "-inf", -0.0, 5e-324]}]})";
  const std::string integers =
      R"({"dtype": "i64", "samples": [{"shape": [2], "values": [-9223372036854775808, 9007199254740993]}]})";
  for (const std::string& json : {reals, integers}) {
    EXPECT_EQ(test::text_of(engine::replay(draw_samples, runner::parse_tree(json)).value()), json);
  }
  EXPECT_EQ(values_string(runner::typed_input(draw_samples, reals)[0]),
            "[nan, inf, -inf, -0, 5e-324]");
  EXPECT_THAT(runner::typed_input(draw_samples, integers)[0].integers(),
              ElementsAre(INT64_MIN, 9007199254740993));
}

TEST(Recipe, CroppingFromEitherEndKeepsTheSurvivors) {
  for (const std::string_view pattern : engine::pattern_names) {
    const auto sample = [&](const std::string& shape, const std::string& origin) {
      return only_sample(fmt::format(R"({{"shape": {}, "values": {{"fill": "{}", "origin": {}}}}})",
                                     shape, pattern, origin),
                         "i64");
    };
    const Array whole = sample("[5, 40]", "[0, 0]");
    EXPECT_EQ(sample("[2, 7]", "[0, 0]").integers(),
              whole.narrow(0, 0, 2).narrow(1, 0, 7).integers())
        << pattern;
    EXPECT_EQ(sample("[2, 7]", "[3, 33]").integers(),
              whole.narrow(0, 3, 2).narrow(1, 33, 7).integers())
        << pattern;
  }
}

TEST(Recipe, UniformFloat64HasDigitsThatFloat32Lacks) {
  const Array x = runner::typed_input([](Source& src) { return src.array("x", f64, {4}); },
                                      R"({"x": {"fill": "uniform"}})");
  for (const double value : x.reals()) EXPECT_NE(round_to(f32, value), value);
}

// What a recipe produces is part of the file format, so these values may never change.
TEST(Recipe, ProducesWhatFormat1Promises) {
  std::string text;
  for (size_t index = 0; index < engine::pattern_names.size(); ++index) {
    const std::string pattern(engine::pattern_names.at(index));
    const std::string seed = uses_seed(static_cast<engine::Pattern>(index)) ? "7" : "0";
    text += pattern;
    for (const DType dtype : {f32, i32}) {
      const auto draw = [&](Source& src) { return src.array("x", dtype, {2, 3}); };
      text +=
          " " + values_string(runner::typed_input(
                    draw, fmt::format(R"({{"x": {{"fill": "{}", "seed": {}}}}})", pattern, seed)));
    }
    text += "\n";
  }
  EXPECT_EQ(text, R"(zeros [[0, 0, 0], [0, 0, 0]] [[0, 0, 0], [0, 0, 0]]
ones [[1, 1, 1], [1, 1, 1]] [[1, 1, 1], [1, 1, 1]]
max [[8, 8, 8], [8, 8, 8]] [[100, 100, 100], [100, 100, 100]]
ramp [[0.25, 0.5, 0.75], [2, 2.25, 2.5]] [[1, 2, 3], [8, 9, 10]]
constant [[-1.75, -1.75, -1.75], [-1.75, -1.75, -1.75]] [[-22, -22, -22], [-22, -22, -22]]
small [[0, -1, 0], [-1, 1, -2]] [[0, -1, -1], [-1, 1, -2]]
sparse [[0, -3.125, 0], [0, 0, 0]] [[0, -39, 0], [0, 0, 0]]
eighths [[-0.75, -3.125, -2], [-2.5, 2.625, -7.375]] [[-9, -39, -25], [-31, 33, -93]]
runs [[-0.75, -0.75, -0.75], [-2.5, -2.5, -2.5]] [[-9, -9, -9], [-31, -31, -31]]
uniform [[-0.7056467, -3.1001112, -1.982883], [-2.438456, 2.61701, -7.4266524]] [[-9, -39, -25], [-31, 33, -93]]
edges [[4, 0.03125, 0.0625], [-1, -1, 0]] [[63, 9, 8], [-1, -32, 0]]
tiny [[-2.1534628e-05, -9.460789e-05, -6.0512786e-05], [-7.441577e-05, 7.986481e-05, -0.00022664345]] [[0, -1, 0], [0, 0, -1]]
level [[-1.762724, -1.762724, -1.762724], [-1.762724, -1.762724, -1.762724]] [[-22, -22, -22], [-22, -22, -22]]
)");
}

}  // namespace
}  // namespace sf
