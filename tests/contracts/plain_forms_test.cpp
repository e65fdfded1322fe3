// The plain forms of the contracts, on the functions in user/.
#include <gmock/gmock.h>

#include <stdexcept>

#include <shapefuzz/contracts.h>

#include "tests/support/program.h"

namespace sf {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

test::Finished check(const std::string& pattern) {
  return test::Sandbox().run("plain_forms",
                             {"check", pattern, "--seed", "1", "--cases", "300", "--json", "-"});
}

nlohmann::json only_finding(const std::string& property) {
  const test::Finished run = check(property);
  EXPECT_EQ(run.status, 1) << run.err;
  return run.findings().at(0);
}

class PlainForm : public testing::TestWithParam<std::string> {};
INSTANTIATE_TEST_SUITE_P(Each, PlainForm,
                         testing::Values("collate", "segmentation", "kinematics", "optimizer"),
                         [](const auto& info) { return info.param; });

TEST_P(PlainForm, PassesACorrectFunction) {
  const test::Finished run = check(GetParam() + "/correct");
  EXPECT_EQ(run.status, 0) << run.err;
  EXPECT_GE(run.results().size(), 2);
}

TEST(PlainCollate, ShrinksToALongerSecondSample) {
  EXPECT_EQ(only_finding("collate/faulty/matches_reference")["case"]["fields"][0]["samples"].size(),
            2);
}

TEST(PlainSegmentation, ShrinksToABatchOfTwo) {
  EXPECT_EQ(only_finding("segmentation/faulty/matches_reference")["dims"]["B"], 2);
}

TEST(PlainKinematics, FindsThatTheTwistIsIgnored) {
  EXPECT_EQ(only_finding("kinematics/faulty/matches_reference")["case"]["joints"].size(), 2);
  // The swing makes up for it, so the joints still arrive.
  EXPECT_EQ(check("kinematics/faulty/round_trip").status, 0);
}

TEST(PlainOptimizer, FindsThatAGroupsOptionsAreIgnored) {
  EXPECT_THAT(only_finding("optimizer/faulty/matches_reference")["case"].dump(),
              HasSubstr(R"({"schedule":{"group_of":0}})"));
  EXPECT_THAT(only_finding("optimizer/steady/matches_reference")["case"].dump(),
              HasSubstr(R"({"parameters":[{"group":{")"));
}

TEST(PlainForms, RefuseToDeclareWhatTheFunctionIsNotTold) {
  const auto pad = [](const std::vector<at::Tensor>& samples) { return samples[0]; };
  EXPECT_THAT([&] { collate(pad, {.left_padding = true}); },
              ThrowsMessage<std::invalid_argument>(HasSubstr("take (samples, pad_value")));
  EXPECT_THAT([&] { collate(pad, {.lengths = true}); },
              ThrowsMessage<std::invalid_argument>(HasSubstr("return a collation::PaddedTensors")));

  const auto metric = [](const at::Tensor& pred, const at::Tensor&, int64_t) { return pred; };
  EXPECT_THAT([&] { segmentation(metric, {.thresholds = true}); },
              ThrowsMessage<std::invalid_argument>(HasSubstr("cannot declare thresholds")));
}

}  // namespace
}  // namespace sf
