#include <gmock/gmock.h>

#include <algorithm>
#include <map>

#include "fuzz/corpus/typed.h"
#include "properties/segmentation/contract.h"
#include "properties/segmentation/reference.h"
#include "tests/support/program.h"
#include "tests/support/seeds.h"

namespace sf::segment {
namespace {

using testing::DoubleEq;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::IsNan;

constexpr Encoding logits{Form::logits, Channels::first};

Array labels(const Shape& shape, const std::vector<int64_t>& values) {
  return Array::from_integers(i64, shape, values);
}

Array reals(DType dtype, const Shape& shape, const std::vector<double>& values) {
  return Array::from_reals(dtype, shape, values);
}

/// Class 2 is only predicted, and class 3 is absent.
Masks two_samples() {
  return {.pred = labels({2, 1, 3}, {0, 1, 1, 0, 0, 2}),
          .target = labels({2, 1, 3}, {0, 0, 1, 0, 0, 0}),
          .options = {.classes = 4}};
}

TEST(SegmentationReference, CountsAndScoresEachClass) {
  const Scores scores = reference_scores(two_samples());
  EXPECT_EQ(values_string(scores.confusion),
            "[[3, 1, 1, 0], [0, 1, 0, 0], [0, 0, 0, 0], [0, 0, 0, 0]]");
  EXPECT_THAT(scores.iou.reals(), ElementsAre(0.6, 0.5, 0, IsNan()));
  EXPECT_THAT(scores.dice.reals(), ElementsAre(0.75, 2.0 / 3, 0, IsNan()));
}

TEST(SegmentationReference, ReducesByEachConvention) {
  const auto iou = [](Reduction reduction, Absent absent) {
    Masks masks = two_samples();
    masks.options.reduction = reduction;
    masks.options.absent = absent;
    return reference_scores(masks).iou.reals().at(0);
  };
  EXPECT_DOUBLE_EQ(iou(Reduction::macro, Absent::nan), 1.1 / 3);
  EXPECT_DOUBLE_EQ(iou(Reduction::macro, Absent::zero), 1.1 / 4);
  EXPECT_DOUBLE_EQ(iou(Reduction::macro, Absent::one), 2.1 / 4);
  EXPECT_DOUBLE_EQ(iou(Reduction::macro, Absent::nan_unless_in_target), 1.1 / 2);
  EXPECT_DOUBLE_EQ(iou(Reduction::micro, Absent::nan), 4.0 / 8);
  EXPECT_DOUBLE_EQ(iou(Reduction::weighted, Absent::nan), 3.5 / 6);
}

TEST(SegmentationReference, AveragesAClassOverTheSamplesThatHaveIt) {
  Masks masks = two_samples();
  masks.options.pooling = Pooling::per_sample;
  EXPECT_THAT(reference_scores(masks).iou[1].reals(), ElementsAre(2.0 / 3, IsNan(), 0, IsNan()));
  masks.options.pooling = Pooling::sample_mean;
  EXPECT_THAT(reference_scores(masks).iou.reals(),
              ElementsAre(DoubleEq(7.0 / 12), 0.5, 0, IsNan()));
}

TEST(SegmentationReference, GivesATieToTheFirstClassAndSkipsIgnoredPixels) {
  const Masks masks{
      .pred = reals(f32, {1, 1, 3, 2}, {2, 2, -1, 0, 0, 5}),
      .target = labels({1, 1, 3}, {1, 1, 255}),
      .options = {.classes = 2, .pred = {Form::logits, Channels::last}, .ignore_index = 255}};
  EXPECT_EQ(values_string(reference_scores(masks).confusion), "[[0, 0], [1, 1]]");
}

TEST(SegmentationReference, ThresholdsEachLabelByItself) {
  const Masks masks{.pred = reals(f32, {1, 2, 1, 2}, {0.25, 0, -1, 2}),
                    .target = labels({1, 2, 1, 2}, {1, 1, 0, 0}),
                    .options = {.task = Task::multilabel,
                                .classes = 2,
                                .pred = logits,
                                .target = {Form::one_hot, Channels::first}}};
  EXPECT_EQ(values_string(reference_scores(masks).confusion),
            "[[[0, 0], [1, 1]], [[1, 1], [0, 0]]]");
  EXPECT_THAT(reference_scores(masks, {.inclusive_threshold = true}).iou.reals(),
              ElementsAre(1, 0));
}

TEST(SegmentationReference, ReadsTheColoursOfThePalette) {
  const Supports rgb{.targets = {{Form::rgb, Channels::last}}};
  const Masks masks = runner::typed_input([&](Source& src) { return draw_masks(src, rgb); },
                                          R"({"C": 4, "W": 2, "target": [[[[1, 3]]]]})");
  EXPECT_THAT(masks.target.integers(), ElementsAre(128, 0, 0, 128, 128, 0));
  EXPECT_THAT(reference_scores(masks).confusion.select(1, 0).integers(), ElementsAre(0, 1, 0, 1));
}

/// Whether a metric may call one pixel of the foreground, with this logit, on or off.
bool may_score(DType dtype, double logit, double iou) {
  const Masks masks{.pred = reals(dtype, {1, 1, 1, 1}, {logit}),
                    .target = labels({1, 1, 1}, {1}),
                    .options = {.task = Task::binary, .pred = logits}};
  try {
    expect_reference({.iou = reals(f32, {1}, {iou})}, masks, {});
    return true;
  } catch (const Mismatch&) {
    return false;
  }
}

TEST(SegmentationContract, AllowsEitherSideOnlyWhereASigmoidRoundsToTheThreshold) {
  EXPECT_TRUE(may_score(f16, 0x1p-12, 0));
  EXPECT_TRUE(may_score(f16, 0x1p-12, 1));
  EXPECT_FALSE(may_score(f32, 0x1p-12, 0));
  EXPECT_FALSE(may_score(f16, -0x1p-12, 1));
  EXPECT_FALSE(may_score(f16, 0, 1));
}

TEST(SegmentationContract, CatchesAMetricThatGuessesLogitsFromTheirRange) {
  const auto guess = [](Masks masks) {
    const auto is_probability = [](double score) { return score >= 0 && score <= 1; };
    if (std::ranges::all_of(masks.pred.reals(), is_probability)) {
      masks.options.pred.form = Form::probabilities;
    }
    return reference_scores(masks);
  };
  const Target target{guess, {}, {.tasks = {Task::binary}, .preds = {logits}, .confusion = true}};
  const Split split =
      runner::typed_input([&](Source& src) { return draw_split(src, target.supports); },
                          R"({"target": {"fill": "ones"}, "pred": [[[[0.25]]], [[[2]]]]})");
  EXPECT_THROW(batch_splitting(split, target), Mismatch);
}

TEST(SegmentationContract, RejectsATaskThatNoEncodingSuits) {
  EXPECT_THROW(segmentation({.supports = {.tasks = {Task::multilabel}}}), std::invalid_argument);
}

SHAPEFUZZ_SEEDED_SUITE(SegmentationReportedSearch, 20);

TEST_P(SegmentationReportedSearch, ShrinksToOneRaisingAndOneSilentMinimum) {
  const auto raising = nlohmann::json::parse(R"({"target_encoding": "rgb_wrapped", "W": 2})");
  const auto silent =
      nlohmann::json::parse(R"({"target_encoding": "rgb_wrapped", "target": [[[[1]]]]})");
  const auto findings = test::findings_of("segmentation/reported", GetParam());
  ASSERT_EQ(findings.size(), 2);
  std::map<std::string, nlohmann::json> by_kind;
  for (const nlohmann::json& finding : findings) by_kind[finding["kind"]] = finding;
  EXPECT_EQ(by_kind["exception"]["case"], raising);
  EXPECT_THAT(by_kind["exception"]["message"],
              HasSubstr("The size of tensor a (3) must match the size of tensor b (2)"));
  EXPECT_EQ(by_kind["mismatch"]["case"], silent);
}

TEST(SegmentationGenerator, DrawsEveryFeature) {
  const std::vector<std::string> forms = {"binary",
                                          "multiclass",
                                          "multilabel",
                                          "volume",
                                          "pred_index",
                                          "pred_one_hot",
                                          "probabilities",
                                          "logits",
                                          "extreme_logits",
                                          "target_index",
                                          "target_one_hot",
                                          "rgb",
                                          "pred_channels_first",
                                          "pred_channels_last",
                                          "target_channels_first",
                                          "target_channels_last",
                                          "pred_memory.format=channels_moved",
                                          "target_memory.format=channels_moved",
                                          "pred_memory.strides.step",
                                          "target_memory.strides.expand"};
  std::vector<std::string> features = {
      "classes_over_256", "cell_overflows",       "absent_classes",  "absent_from_a_sample",
      "ignored_pixels",   "ignore.value=a_class", "threshold",       "empty_batch",
      "mostly_right",     "count_over_256",       "count_over_2048", "count_over_65504"};
  features.insert(features.end(), forms.begin(), forms.end());
  for (const DType dtype : {boolean, u8, i8, i16, i32, i64, f16, bf16, f32, f64}) {
    features.push_back("target_dtype=" + std::string(name_of(dtype)));
  }
  EXPECT_THAT(test::never_drawn("segmentation/aten/matches_reference", features, 6000), IsEmpty());
}

TEST(SegmentationGenerator, DrawsEveryFlaw) {
  EXPECT_THAT(test::never_drawn("segmentation/aten/refuses_invalid",
                                {"flaw_size", "flaw_extra_axis", "flaw_missing_axis",
                                 "flaw_axis_order", "flaw_rgb", "flaw_label", "flaw_fraction",
                                 "flaw_not_one_hot", "flaw_colour", "in_pred", "broadcasts"}),
              IsEmpty());
}

}  // namespace
}  // namespace sf::segment
