#include <ATen/ops/ones.h>
#include <ATen/ops/randint.h>
#include <ATen/ops/tensor.h>
#include <ATen/ops/zeros.h>
#include <c10/core/GradMode.h>
#include <gmock/gmock.h>

#include <cmath>

#include <shapefuzz/fused/segmentation.h>

namespace sf::fused {
namespace {

using testing::DoubleEq;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsNan;

constexpr kernel::MaskEncoding logits_first{MaskForm::logits, ChannelAxis::first};

std::vector<double> values_of(const at::Tensor& tensor) {
  const at::Tensor flat = tensor.to(at::kDouble).contiguous();
  return {flat.data_ptr<double>(), flat.data_ptr<double>() + flat.numel()};
}

at::Tensor row_of(const std::vector<int64_t>& labels) {
  return at::tensor(labels).view({1, 1, -1});
}

std::string refusal_of(const std::function<void()>& call) {
  try {
    call();
  } catch (const std::invalid_argument& error) {
    return error.what();
  }
  return "accepted";
}

std::string refusal_of(const at::Tensor& pred, const at::Tensor& target,
                       const ConfusionOptions& options) {
  return refusal_of([&] { return Confusion(pred, target, options); });
}

TEST(Confusion, GivesTheMatrixAndItsScores) {
  const Confusion confusion(row_of({0, 1, 1, 1, 7}), row_of({0, 0, 1, 1, 255}),
                            {.classes = 3, .ignore_index = 255});
  EXPECT_THAT(values_of(confusion.matrix().checked()), ElementsAre(1, 1, 0, 0, 2, 0, 0, 0, 0));
  const auto [iou, dice] = confusion.overlap().checked();
  EXPECT_THAT(values_of(iou), ElementsAre(0.5, DoubleEq(2.0 / 3), IsNan()));
  EXPECT_THAT(values_of(dice), ElementsAre(DoubleEq(2.0 / 3), DoubleEq(0.8), IsNan()));
}

TEST(Confusion, AddsIntoTheCallersMatrix) {
  const at::Tensor matrix = at::ones({2, 2}, at::kLong);
  Confusion(matrix, {.classes = 2}).add(row_of({0, 0, 1}), row_of({1, 1, 1}));
  EXPECT_THAT(values_of(matrix), ElementsAre(1, 1, 3, 2));
  EXPECT_GT(matrix._version(), 0);
}

TEST(Confusion, NaNAndTiesWinAsInMax) {
  for (const at::ScalarType type : {at::kHalf, at::kBFloat16, at::kFloat, at::kDouble}) {
    const at::Tensor scores = at::randint(12, {2, 7, 9, 11}).to(type);
    scores.masked_fill_(scores.eq(0), NAN).masked_fill_(scores.eq(1), INFINITY);
    scores.masked_fill_(scores.eq(2), -INFINITY);
    const at::Tensor winners = std::get<1>(scores.max(1));
    for (const at::Tensor& pred : {scores, scores.contiguous(at::MemoryFormat::ChannelsLast)}) {
      const Confusion confusion(pred, winners, {.classes = 7, .pred = logits_first});
      EXPECT_EQ(confusion.matrix().checked().trace().item<int64_t>(), winners.numel()) << type;
    }
  }
}

TEST(Confusion, ABadLabelComesWithEveryResult) {
  Confusion confusion(row_of({2, 0, 0, 1}), row_of({0, -1, 5, 1}), {.classes = 2});
  confusion.add(row_of({0}), row_of({0}));
  const auto [matrix, bad_labels] = confusion.matrix().unchecked();
  EXPECT_THAT(values_of(matrix), ElementsAre(1, 0, 0, 1));
  EXPECT_THAT(values_of(bad_labels), ElementsAre(1, 2));
  EXPECT_THAT(values_of(confusion.overlap().unchecked().result.iou), Each(IsNan()));
  EXPECT_THAT(refusal_of([&] { confusion.matrix().checked(); }),
              HasSubstr("at 1 pixels of pred and 2 of target"));
  EXPECT_THAT(refusal_of([&] { confusion.overlap().checked(); }), HasSubstr("out of range"));
}

TEST(Confusion, ARefusalNamesTheArgumentAndBothShapes) {
  const at::Tensor target = at::zeros({2, 4, 5}, at::kLong);
  const ConfusionOptions options{.classes = 3, .pred = logits_first};
  EXPECT_EQ(refusal_of(at::ones({2, 3, 5, 4}), target, options),
            "confusion: pred has shape [2,3,5,4] and target has [2,4,5], which are the pixels "
            "[2,5,4] and [2,4,5]");
  EXPECT_EQ(refusal_of(at::ones({2, 4, 5, 3}), target, options),
            "confusion: pred has shape [2,4,5,3] but its channel axis, 1, must have size 3");
  EXPECT_THAT(refusal_of(at::ones({2, 3, 4, 5}, at::kInt), target, options),
              HasSubstr("pred is i32 but scores must be floating"));
  EXPECT_THAT(refusal_of(target, target, {}), HasSubstr("classes is 0"));
  EXPECT_THAT(refusal_of([&] { return Confusion(at::zeros({2, 2}, at::kLong), options); }),
              HasSubstr("matrix has shape [2,2] but must have [3,3]"));
  EXPECT_THAT(refusal_of([&] {
                Confusion(target, target, {.classes = 3}).overlap({.sample_mean = true}).checked();
              }),
              HasSubstr("count with per_sample"));
}

TEST(Confusion, DropsNoGradientSilently) {
  const at::Tensor pred = at::ones({1, 2, 1, 1}).requires_grad_();
  const ConfusionOptions options{.classes = 2, .pred = logits_first};
  EXPECT_THAT(refusal_of(pred, row_of({0}), options), HasSubstr("pred requires a gradient"));
  const c10::NoGradGuard no_grad;
  EXPECT_EQ(refusal_of(pred, row_of({0}), options), "accepted");
}

}  // namespace
}  // namespace sf::fused
