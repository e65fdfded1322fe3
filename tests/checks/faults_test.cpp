// Each check finds the kind of fault that it is for, and shrinks it.
#include <ATen/Context.h>
#include <ATen/TensorOperators.h>
#include <ATen/ops/cross.h>
#include <ATen/ops/dropout.h>
#include <ATen/ops/empty.h>
#include <ATen/ops/pad_sequence.h>
#include <ATen/ops/where.h>
#include <gmock/gmock.h>

#include <shapefuzz/find.h>
#include <shapefuzz/function.h>

namespace sf {
namespace {

using at::Tensor;
using testing::HasSubstr;
using testing::IsSupersetOf;
using Dims = std::map<std::string, int64_t>;

FindResult::Finding finding_of(Property property) {
  const FindResult result = find(std::move(property), {.explain_time = 0});
  EXPECT_EQ(result.findings.size(), 1) << result.report;
  return result.findings.at(0);
}

TEST(Batch, FindsCrossWithoutADim) {
  const auto found = finding_of(given(
      "a: f32[B,3]; b: f32[B,3]", [](const Tensor& a, const Tensor& b) { return at::cross(a, b); },
      batch_independent("B")));
  EXPECT_EQ(found.dims.at("B"), 3);
}

TEST(Batch, FindsAStatisticOverTheWrongAxis) {
  const auto found = finding_of(
      given("x: f32[B,C]", [](const Tensor& x) { return x - x.mean(); }, batch_independent("B")));
  EXPECT_THAT(found.dims, IsSupersetOf(Dims{{"B", 2}, {"C", 1}}));
  EXPECT_THAT(found.message, HasSubstr("alone"));
}

TEST(Batch, FindsABroadcastAndASqueezeByShape) {
  const auto broadcast = [](const Tensor& x, const Tensor& y) { return x - y; };
  EXPECT_THAT(
      finding_of(given("x: f32[B,1]; y: f32[B]", broadcast, batch_independent("B"))).message,
      HasSubstr("f32[2,2] for B=2"));
  const auto squeeze = [](const Tensor& x) { return x.squeeze(); };
  EXPECT_THAT(finding_of(given("x: f32[B,2]", squeeze, batch_independent("B"))).message,
              HasSubstr("f32[2] for B=1"));
}

TEST(Batch, FindsPaddingThatLeaksIntoAMean) {
  const auto pooled = [](at::TensorList samples) {
    return at::pad_sequence(samples, true).mean(1);
  };
  const auto found = finding_of(given("samples: list[f32[~L], N]", pooled, batch_independent("N")));
  EXPECT_THAT(found.dims, IsSupersetOf(Dims{{"N", 2}, {"max_L", 2}}));
}

TEST(Batch, TakesLeftPaddingPairsAndAMeanBesideAList) {
  const auto passes = [](auto function) {
    return find(given("xs: list[f32[~L], N]", function, batch_independent("N")),
                {.cases = 200, .explain_time = 0})
        .findings.empty();
  };
  EXPECT_TRUE(passes([](at::TensorList xs) { return at::pad_sequence(xs, true, 0, "left"); }));
  EXPECT_TRUE(passes([](at::TensorList xs) {
    std::vector<std::pair<Tensor, Tensor>> pairs;
    for (const Tensor& x : xs) pairs.emplace_back(x.sum(), x * 2);
    return pairs;
  }));
  EXPECT_TRUE(passes([](at::TensorList xs) { return std::tuple(xs[0].mean(), xs.vec()); }));
  EXPECT_FALSE(passes([](at::TensorList xs) { return std::vector<Tensor>(xs.size(), xs[0]); }));
}

TEST(Matches, IsNotBlindedByAHugeElementOrACoarseResult) {
  const auto masked = [](double scale) {
    return [scale](const Tensor& x) {
      const Tensor logits = x * scale;
      logits[0].fill_(-1e9);
      return logits;
    };
  };
  finding_of(given("x: f32[N] in 0..1", masked(2), matches(masked(1))));
  finding_of(given(
      "x: f32[N]", [](const Tensor& x) { return x.to(at::kBFloat16); },
      matches([](const Tensor& x) { return x; })));
}

TEST(Batch, SaysWhenNoOutputHasSamples) {
  EXPECT_THAT(
      finding_of(given(
                     "x: f32[B]", [](const Tensor& x) { return x.sum(); }, batch_independent("B")))
          .message,
      HasSubstr("no output has an axis that follows B"));
}

TEST(Layout, FindsIgnoredStrides) {
  const auto raw = [](const Tensor& x) { return x.as_strided({x.numel()}, {1}).clone(); };
  EXPECT_EQ(finding_of(given("x: f32[H,W]", raw, layout_independent())).dims.at("contiguous"), 0);
}

TEST(Float64, FindsOverflowAndCancellation) {
  const auto softmax = [](const Tensor& x) { return x.exp() / x.exp().sum(); };
  EXPECT_FALSE(find(given("x: f32[C] in -200..200", softmax, close_to_float64())).findings.empty());
  const auto variance = [](const Tensor& x) { return (x * x).mean() - x.mean() * x.mean(); };
  EXPECT_FALSE(
      find(given("x: f32[N] in 10000..10001", variance, close_to_float64())).findings.empty());
}

TEST(Unchanged, NamesTheArgument) {
  const auto add = [](const Tensor& x, const Tensor& y) { y.add_(x); };
  EXPECT_THAT(finding_of(given("x: f32[N]; y: f32[N]", add, inputs_unchanged())).message,
              testing::StartsWith("y: "));
}

TEST(Finite, SeesOutputsAndGradients) {
  EXPECT_THAT(finding_of(given(
                             "x: f32[N]", [](const Tensor& x) { return x / x.norm(); }, finite()))
                  .message,
              HasSubstr("nan"));
  EXPECT_THAT(finding_of(given(
                             "x: f32[N] grad", [](const Tensor& x) { return (x * x).sum().sqrt(); },
                             finite()))
                  .message,
              HasSubstr("gradient of x"));
}

TEST(Repeatable, FindsDropoutAndUnwrittenMemory) {
  EXPECT_FALSE(find(given(
                        "x: f32[N]", [](const Tensor& x) { return at::dropout(x, 0.5, true); },
                        repeatable()))
                   .findings.empty());
  const auto even_part = [](const Tensor& x) {
    const Tensor out = at::empty({x.size(0), 256});
    out.slice(0, 0, x.size(0) / 2 * 2).fill_(1);
    return out;
  };
  EXPECT_FALSE(find(given("x: f32[N]", even_part, repeatable())).findings.empty());
}

TEST(Gradients, FindWrongCutAndPoisonedOnes) {
  EXPECT_THAT(finding_of(given(
                             "x: f32[N] grad", [](const Tensor& x) { return x * x.detach(); },
                             gradients_match()))
                  .message,
              HasSubstr("autograd gives 1, finite differences 2"));
  EXPECT_THAT(finding_of(given(
                             "x: f32[N] grad; y: f32[N] grad",
                             [](const Tensor& x, const Tensor& y) { return x + y.detach(); },
                             gradients_match()))
                  .message,
              HasSubstr("gradient of y"));
  EXPECT_THAT(finding_of(given(
                             "x: f32[N] grad",
                             [](const Tensor& x) { return at::where(x > 0, x.sqrt(), 0); },
                             gradients_match()))
                  .message,
              HasSubstr("nan"));
}

TEST(Gradients, AreCheckedInAFunctionThatRefusesFloat64) {
  const auto only_f32 = [](const Tensor& x) {
    TORCH_CHECK(x.scalar_type() == at::kFloat);
    return x * x.detach();
  };
  EXPECT_THAT(finding_of(given("x: f32[N] grad", only_f32, gradients_match())).message,
              HasSubstr("gradient of x"));
}

TEST(Gradients, AreCheckedInTheirOwnDtypeAndForAnyIncomingLayout) {
  const auto spoilt = [](auto spoil) {
    return [spoil](const Tensor& x) {
      Tensor square = x * x;
      square.register_hook(spoil);
      return square;
    };
  };
  const auto in_bf16 = [](const Tensor& g) { return g.scalar_type() == at::kBFloat16 ? g / 2 : g; };
  EXPECT_EQ(finding_of(given("x: bf16[N] grad", spoilt(in_bf16), gradients_match())).cause,
            "gradients_match: own dtype");
  const auto if_expanded = [](const Tensor& g) { return g.stride(0) == 0 ? g / 2 : g; };
  EXPECT_EQ(finding_of(given("x: f32[N] grad", spoilt(if_expanded), gradients_match())).cause,
            "gradients_match: gradient layout");
}

TEST(Matches, ComparesNestingAndDtypes) {
  using Rows = std::vector<std::vector<Tensor>>;
  EXPECT_EQ(finding_of(given(
                           "x: f32[N]", [](const Tensor& x) { return Rows{{x}, {x, x}}; },
                           matches([](const Tensor& x) { return Rows{{x, x}, {x}}; })))
                .message,
            "got ((tensor), (tensor, tensor)), want ((tensor, tensor), (tensor))");
  EXPECT_EQ(finding_of(given(
                           "x: f32[N]", [](const Tensor& x) { return x.to(at::kDouble); },
                           matches([](const Tensor& x) { return x; })))
                .message,
            "got dtype f64, want f32");
}

TEST(Matches, AllowsForTf32OnlyWhereItRan) {
  const auto in_tf32 = [](bool obeys) {
    return [obeys](const Tensor& x) {
      return !obeys || at::globalContext().allowTF32CuBLAS() ? x.to(at::kHalf).to(at::kFloat) : x;
    };
  };
  const auto count = [&](bool obeys) {
    const Check exact = matches([](const Tensor& x) { return x; });
    return find(given("x: f32[N]", in_tf32(obeys), exact), {.explain_time = 0}).findings.size();
  };
  at::globalContext().setAllowTF32CuBLAS(true);
  EXPECT_EQ(count(true), 0);
  EXPECT_EQ(count(false), 1);
  at::globalContext().setAllowTF32CuBLAS(false);
}

TEST(Returns, ChecksShapeAndDtype) {
  EXPECT_THAT(
      finding_of(given(
                     "x: f32[B,C]", [](const Tensor& x) { return x.sum(0); }, returns("f32[B]")))
          .message,
      HasSubstr("got shape"));
  EXPECT_THAT(finding_of(given(
                             "x: T[B]; T in f32|f16",
                             [](const Tensor& x) { return x.to(at::kFloat); }, returns("T[B]")))
                  .message,
              HasSubstr("got dtype f32, want f16"));
}

TEST(Matches, FindsATailAndAThresholdButNotRounding) {
  const auto total = [](const Tensor& x) { return x.to(at::kDouble).sum(); };
  const auto no_tail = [](const Tensor& x) {
    return (x.size(0) > 32 ? x.slice(0, 0, x.size(0) / 32 * 32) : x).sum();
  };
  EXPECT_EQ(finding_of(given("x: f32[L]", no_tail, matches(total))).dims.at("L"), 33);
  EXPECT_TRUE(find(given(
                       "x: f32[L]", [](const Tensor& x) { return x.sum(); }, matches(total)))
                  .findings.empty());
  finding_of(given(
      "x: f32[L]", [](const Tensor& x) { return x > 0.5; },
      matches([](const Tensor& x) { return x >= 0.5; })));
}

}  // namespace
}  // namespace sf
