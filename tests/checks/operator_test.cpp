#include <ATen/TensorOperators.h>
#include <ATen/core/grad_mode.h>
#include <ATen/ops/stack.h>
#include <gmock/gmock.h>

#include <shapefuzz/find.h>
#include <shapefuzz/function.h>

namespace sf {
namespace {

using at::Tensor;

std::string operator_of(Property property) {
  return find(std::move(property), {.explain_time = 0.01}).findings.at(0).op;
}

TEST(Operator, ThatRaised) {
  EXPECT_EQ(operator_of(given("xs: list[f32[~L], N]",
                              [](at::TensorList xs) { return at::stack(xs).sum(); })),
            "stack [1] x [2]: raised");
}

TEST(Operator, ThatBroadcastBothSides) {
  const auto errors = [](const Tensor& x, const Tensor& y) {
    return (x.matmul(x.t()).diag().unsqueeze(1) - y).mean(-1);
  };
  EXPECT_EQ(operator_of(given("x: f32[B,1]; y: f32[B]", errors, batch_independent("B"))),
            "sub [2,1] x [2] -> [2,2]: both sides were broadcast");
}

TEST(Operator, ThatMadeTheFirstNan) {
  EXPECT_EQ(
      operator_of(given(
                      "x: f32[N]", [](const Tensor& x) { return (x / x.sum()).tanh(); }, finite()))
          .substr(0, 3),
      "div");
  EXPECT_THAT(operator_of(given(
                  "x: f32[N] grad", [](const Tensor& x) { return (x * x).sqrt(); }, finite())),
              testing::EndsWith("made a NaN, at MulBackward0"));
}

TEST(Operator, ThatCutTheGradient) {
  const auto scaled = [](const Tensor& x) {
    const at::NoGradGuard no_grad;
    return x.tanh();
  };
  EXPECT_EQ(operator_of(given("x: f32[N] grad", scaled, gradients_match())),
            "tanh [1] -> [1]: cut the gradient, under no_grad");
}

TEST(Operator, IsNotNamedIfNoneStandsOut) {
  EXPECT_EQ(
      operator_of(given("x: f32[N]", [](const Tensor& x) { return x.sum().item<float>() < 1; })),
      "");
}

}  // namespace
}  // namespace sf
