#include <ATen/TensorOperators.h>
#include <gmock/gmock.h>

#include <map>

#include <shapefuzz/find.h>
#include <shapefuzz/function.h>

namespace sf {
namespace {

using at::Tensor;
using testing::HasSubstr;

std::string report_of(const Property& property) {
  return find(property, {.cases = 200, .explain_time = 0}).report;
}

TEST(Tree, ReachesOptionalsStringsTuplesAndMaps) {
  const auto takes_all = [](const std::optional<Tensor>& mask, std::string_view mode,
                            const std::tuple<Tensor, std::optional<int>>& state,
                            at::IntArrayRef size, const std::map<std::string, Tensor>& batch,
                            const std::vector<std::pair<Tensor, double>>& samples) {
    const int64_t rows = std::get<0>(state).size(0);
    EXPECT_EQ(batch.at("z").scalar_type(), at::kComplexFloat);
    EXPECT_EQ(std::ssize(samples), rows);
    EXPECT_EQ(size.vec(), Shape({3, 5}));
    return !(mask && mask->size(0) == 2 && mode == "sum" && !std::get<1>(state));
  };
  const std::string report = report_of(given(
      R"(mask: optional[bool[B]]; *; mode: "mean"|"sum"; state: (f32[B], 4|None); size: (3, 5);
         batch: {z: c64[B], w: f8e4m3[B]}; samples: list[(f32[~L], float), B]; B in 1..3)",
      takes_all));
  EXPECT_THAT(report, HasSubstr("returned false"));
  EXPECT_THAT(report,
              testing::ContainsRegex("mode +\"sum\".*state.1 +None.*batch\\['z'\\] +c64\\[B=2\\]"));
}

TEST(Tree, SaysWhichPartAParameterCannotTake) {
  const auto error_of = [](const char* signature, const auto& function) -> std::string {
    try {
      given(signature, function);
    } catch (const std::runtime_error& error) {
      return error.what();
    }
    return "no error";
  };
  EXPECT_THAT(error_of("m: optional[f32[B]]", [](const Tensor&) {}),
              HasSubstr("m is optional, but parameter 1 of the function takes a tensor"));
  EXPECT_THAT(error_of("s: (f32[B], 'a')", [](const std::pair<Tensor, int>&) {}),
              HasSubstr("s.1 is a string"));
}

TEST(Tree, FindsALeakInAFunctionThatTakesOnlyTheMask) {
  const char* signature = "x: f32[B,L]; n: lengths[B] in 1..L; m: mask(n, L)";
  const auto right = [](const Tensor& x, const Tensor& mask) {
    return (x * mask).sum(1) / mask.sum(1);
  };
  const auto wrong = [](const Tensor& x, const Tensor& mask) { return (x * mask).mean(1); };
  EXPECT_TRUE(
      find(given(signature, right, padding_independent("m"), equivariant("B")), {.cases = 200})
          .findings.empty());
  EXPECT_THAT(report_of(given(signature, wrong, padding_independent("m"))),
              HasSubstr("f32[B=1, L=2]"));
}

TEST(Tree, ChecksWorkOnAGeneratorsValue) {
  const auto generate = [](Source& source) {
    const int64_t size = source.dim("N", 1, 9);
    return std::tuple(source.array("x", f32, {size}), size);
  };
  const auto inverse = [](const Tensor& x, int64_t size) { return size / x; };
  EXPECT_TRUE(find(given(generate, inverse, inputs_unchanged()), {.cases = 200}).findings.empty());
  EXPECT_THAT(report_of(given(generate, inverse, finite())), HasSubstr("want a finite value"));
}

}  // namespace
}  // namespace sf
