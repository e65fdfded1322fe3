#include <gmock/gmock.h>

#include "fuzz/corpus/typed.h"
#include "properties/collate/contract.h"
#include "tests/support/program.h"
#include "tests/support/seeds.h"

namespace sf::collation {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

Batch typed_batch(std::string_view json) {
  const Supports everything{.ragged = Ragged::any_axis,
                            .fields = true,
                            .optional_fields = true,
                            .pad_values = PadValues::any,
                            .left_padding = true,
                            .multiples = true,
                            .time_first = true};
  return runner::typed_input([&](Source& src) { return draw_batch(src, everything); }, json);
}

TEST(CollateReference, PadsEveryAxisOnTheRight) {
  const Batch batch = typed_batch(R"({"fields": [{"pad": -1, "samples": [
      {"shape": [1, 2], "values": [[1, 2]]}, {"shape": [2, 1], "values": [[3], [4]]}]}]})");
  const Padded padded = reference_collate(batch, Ragged::any_axis).at("");
  EXPECT_EQ(values_string(padded.data), "[[[1, 2], [-1, -1]], [[3, -1], [4, -1]]]");
  EXPECT_EQ(values_string(padded.mask), "[[[1, 1], [0, 0]], [[1, 0], [1, 0]]]");
  EXPECT_EQ(values_string(padded.lengths), "[[1, 2], [2, 1]]");
}

TEST(CollateReference, PadsOnTheLeftToAMultipleWithTimeFirst) {
  const Batch batch = typed_batch(R"({"left": true, "multiple": 3, "time_first": true, "fields": [
      {"samples": [{"values": [5]}, {"shape": [2], "values": [6, 7]}]}]})");
  const Padded padded = reference_collate(batch, Ragged::first_axis).at("");
  EXPECT_EQ(values_string(padded.data), "[[0, 0], [0, 6], [5, 7]]");
  EXPECT_EQ(values_string(padded.mask), "[[0, 0], [0, 1], [1, 1]]");
  EXPECT_EQ(values_string(padded.lengths), "[1, 2]");
}

TEST(CollateReference, KeepsAnOptionalFieldAndAPadValueThatNoDoubleHolds) {
  const Batch batch = typed_batch(R"({"structure": "dict", "fields": [{"dtype": "i64",
      "extreme_pad": true, "pad": 9007199254740993, "samples": [{"absent": true}, {}]}]})");
  const Padded padded = reference_collate(batch, Ragged::any_axis).at("x");
  EXPECT_THAT(padded.data.integers(), ElementsAre(9007199254740993, 0));
  EXPECT_THAT(padded.lengths.integers(), ElementsAre(0, 1));
}

TEST(CollateReference, LossIsTheMeanOverRealElements) {
  const Batch batch = typed_batch(
      R"({"fields": [{"samples": [{"values": [3]}, {"shape": [3], "values": [1, 0, 2]}]}]})");
  const LossAndGradients result = unpadded_loss(column(batch, ""));
  EXPECT_THAT(result.loss.reals(), ElementsAre(1.5));
  EXPECT_THAT(result.gradients[1].reals(), ElementsAre(0, -0.5, 0.5));
}

SHAPEFUZZ_SEEDED_SUITE(CollateReportedSearch, 20);

TEST_P(CollateReportedSearch, ShrinksToLengthsOneAndTwo) {
  const auto minimum = nlohmann::json::parse(R"({"fields": [{"samples": [{}, {"shape": [2]}]}]})");
  const auto findings = test::findings_of("collate/reported", GetParam());
  ASSERT_EQ(findings.size(), 1);
  EXPECT_EQ(findings[0]["case"], minimum);
  EXPECT_THAT(findings[0]["message"], HasSubstr("stack expects each tensor to be equal size"));
}

SHAPEFUZZ_SEEDED_SUITE(CollateTorchSearch, 10);

TEST_P(CollateTorchSearch, RediscoversTheSize1Broadcast) {
  const auto findings = test::findings_of("collate/torch_pad_sequence/refuses_invalid", GetParam());
  const auto is_broadcast = [](const nlohmann::json& finding) {
    return finding["cause"] == "refusal" && finding["dims"]["broadcasts"] == 1;
  };
  EXPECT_THAT(findings, testing::Contains(testing::Truly(is_broadcast)));
}

TEST(CollateGenerator, DrawsEveryFeature) {
  EXPECT_THAT(
      test::never_drawn(
          "collate/aten/matches_reference",
          {"scalar", "rank_5", "several_ragged_axes", "ragged_later_axis", "fields.ragged=one_axis",
           "empty_sample", "size_1_axis", "structure=tuple", "structure=dict", "reorder_keys",
           "absent_field", "mixed_dtypes", "view", "fields.samples.ends_in_pad_value",
           "fields.extreme_pad", "left", "multiple", "time_first"}),
      IsEmpty());
  EXPECT_THAT(test::never_drawn("collate/aten/refuses_invalid",
                                {"wrong_rank", "wrong_dtype", "wrong_missing_field", "no_samples",
                                 "odd_is_first"}),
              IsEmpty());
}

}  // namespace
}  // namespace sf::collation
