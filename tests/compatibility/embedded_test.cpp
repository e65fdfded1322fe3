// Frozen: a user's GoogleTest file. Add to it, but change no line.
#include <ATen/ops/arange.h>
#include <ATen/ops/pad_sequence.h>
#include <ATen/ops/stack.h>
#include <gmock/gmock.h>

#include <shapefuzz/fused/kinematics.h>
#include <shapefuzz/shapefuzz.h>

namespace {

using Tensors = std::vector<at::Tensor>;
using testing::HasSubstr;

TEST(CppProgram, FindsAndExplains) {
  const sf::FindOptions options{.seed = 7,
                                .cases = 500,
                                .time = 600,
                                .timeout = 60,
                                .explain_time = 60,
                                .jobs = 1,
                                .device = "cpu",
                                .corpus = "",
                                .out = "",
                                .id = "frozen/view/holds",
                                .fail_fast = true,
                                .memory = int64_t{8} << 30};
  const sf::FindResult result = sf::find(
      sf::given("x: f32[L] contiguous", [](const at::Tensor& x) { return x.view({1}); }), options);

  ASSERT_EQ(result.findings.size(), 1);
  const sf::FindResult::Finding& finding = result.findings[0];
  EXPECT_EQ(finding.property, "frozen/view/holds");
  EXPECT_EQ(finding.kind, "exception");
  EXPECT_THAT(finding.message, HasSubstr("size 2"));
  EXPECT_THAT(finding.fingerprint, testing::StartsWith("v1-"));
  EXPECT_EQ(finding.dims.at("L"), 2);
  EXPECT_EQ(finding.rule, "L > 1");
  EXPECT_THAT(finding.op, HasSubstr("view"));
  EXPECT_EQ(finding.file, "");
  EXPECT_EQ(finding.cause, "c10::Error");
  EXPECT_EQ(finding.rate, 1);
  EXPECT_TRUE(result.known.empty());
  EXPECT_EQ(result.discarded, 0);
  EXPECT_GT(result.cases, 0);
  EXPECT_THAT(result.report, HasSubstr("frozen/view/holds"));
}

TEST(CppProgram, ExpectsInATest) {
  SHAPEFUZZ_EXPECT(sf::given("n: int in 0..9",
                             [](int64_t n) {
                               if (at::arange(n).numel() != n) sf::fail("count", "wrong length");
                             }),
                   {.cases = 20});
}

TEST(CppProgram, AppliesContracts) {
  const auto pad = [](const Tensors& samples) { return at::pad_sequence(samples, true); };
  const auto stack = [](const Tensors& samples) { return at::stack(samples); };
  const auto zeros = [](const at::Tensor& pred, const at::Tensor& /*target*/, int64_t classes) {
    return pred.new_zeros({classes}, at::kFloat);
  };
  const auto findings = [](const sf::Contract& contract) {
    return sf::find(contract, {.cases = 50, .explain_time = 0}).findings.size();
  };
  EXPECT_EQ(findings(sf::collate(pad).only({"round_trip"})), 0);
  EXPECT_GT(findings(sf::collate(stack).only({"round_trip"})), 0);
  EXPECT_GT(findings(sf::segmentation(zeros).only({"matches_reference"})), 0);
  EXPECT_EQ(findings(sf::kinematics(sf::fused::ik, {.differentiable = false})), 0);
}

}  // namespace
