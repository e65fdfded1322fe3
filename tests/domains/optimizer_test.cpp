#include <gmock/gmock.h>

#include "fuzz/corpus/typed.h"
#include "properties/optimizer/generator.h"
#include "properties/optimizer/reference.h"
#include "tests/support/program.h"
#include "tests/support/seeds.h"

namespace sf::optimization {
namespace {

using testing::Contains;
using testing::DoubleNear;
using testing::HasSubstr;
using testing::IsEmpty;

Program typed_program(std::string_view json) {
  return runner::typed_input([](Source& src) { return draw_program(src, {}, Focus::graph); }, json);
}

/// Where one element ends that starts at 1 and meets `gradients`.
double trained(Algorithm algorithm, const Options& options, const std::vector<double>& gradients) {
  ReferenceOptimizer reference(algorithm, f64);
  double value = 1;
  for (const double gradient : gradients) {
    const Interval next = reference.step(options, {value}, {gradient})[0];
    EXPECT_LT(next.hi - next.lo, 1e-12);
    value = next.middle();
  }
  return value;
}

auto about(double value) { return DoubleNear(value, 1e-12); }

TEST(OptimizerReference, Sgd) {
  const Algorithm sgd = Algorithm::sgd;
  EXPECT_THAT(trained(sgd, {.lr = 0.5, .weight_decay = 0.5, .maximize = true}, {2}), about(1.75));
  // The first velocity is the gradient, undamped: 2, then 1 + 3.
  EXPECT_THAT(trained(sgd, {.lr = 0.5, .momentum = 0.5, .dampening = 0.25}, {2, 4}), about(-2));
  // Velocities 2 and 5 give directions 3 and 6.5.
  EXPECT_THAT(trained(sgd, {.lr = 0.5, .momentum = 0.5, .nesterov = true}, {2, 4}), about(-3.75));
}

TEST(OptimizerReference, Adam) {
  Options options{.lr = 0.5, .beta1 = 0.5, .beta2 = 0.5, .eps = 1};
  // The corrected moments are 3 and 9, then 1 and 3.
  EXPECT_THAT(trained(Algorithm::adam, options, {3, 0}), about(0.625 - (0.5 / (std::sqrt(3) + 1))));
  options.amsgrad = true;
  EXPECT_THAT(trained(Algorithm::adam, options, {3, 0}), about(0.625 - (0.5 / (std::sqrt(6) + 1))));
  options.weight_decay = 1;
  EXPECT_THAT(trained(Algorithm::adam, options, {3}), about(1 - 0.4));
  EXPECT_THAT(trained(Algorithm::adamw, options, {3}), about(0.5 - 0.375));
}

TEST(OptimizerReference, Rmsprop) {
  Options options{.lr = 0.5, .eps = 1, .alpha = 0.75};
  EXPECT_THAT(trained(Algorithm::rmsprop, options, {2}), about(0.5));
  options.momentum = 0.5;
  EXPECT_THAT(trained(Algorithm::rmsprop, options, {2, 0}), about(0.25));
  options.centered = true;
  EXPECT_THAT(trained(Algorithm::rmsprop, options, {2}), about(1 - (1 / (std::sqrt(0.75) + 1))));
}

TEST(OptimizerReference, Adagrad) {
  // The sums are 16 and 25, and the rates 1 and 0.5.
  const Options options{.lr = 1, .eps = 1, .lr_decay = 1, .initial_accumulator_value = 7};
  EXPECT_THAT(trained(Algorithm::adagrad, options, {3, 3}), about(1 - 0.6 - 0.25));
}

TEST(OptimizerReference, RequiresAMoveJustWhenTheDtypeCanHoldIt) {
  const auto after = [](double lr) {
    return ReferenceOptimizer(Algorithm::sgd, bf16).step({.lr = lr}, {1}, {1})[0];
  };
  EXPECT_EQ(after(0.001).lo, 1);
  EXPECT_EQ(after(0.003).hi, 1 - 0x1p-8);
}

TEST(OptimizerReference, AllowsAnyResultWhereEpsUnderflows) {
  EXPECT_FALSE(ReferenceOptimizer(Algorithm::adam, f16).step({}, {1}, {0})[0].is_known());
  EXPECT_EQ(ReferenceOptimizer(Algorithm::adam, f32).step({}, {1}, {0})[0].lo, 1);
}

TEST(OptimizerReference, DifferentiatesAroundDetachNoGradAndEmptyMasks) {
  // sum(square(p0) * detach(p0)) + sum(p1[nothing]) + sum(no_grad(p2 * 0))
  const Program program = typed_program(R"({"dtype": "f64",
      "parameters": [{"shape": [2], "values": [2, -3]}, {}, {}], "graph": {"nodes": [
      {"op": "square"}, {"op": "detach", "input": {"from": "parameter"}},
      {"op": "multiply", "other": {"node": 1}},
      {"op": "select", "input": {"from": "parameter", "parameter": 1}},
      {"input": {"from": "parameter", "parameter": 2}, "no_grad": true}]}})");
  std::vector<Gradient> gradients(3);
  accumulate_gradients(program, program.steps[0].passes[0], {{2, -3}, {0}, {0}}, gradients);
  ASSERT_TRUE(gradients[0] && gradients[1]);
  EXPECT_THAT(gradients[0]->at(0).middle(), about(8));
  EXPECT_THAT(gradients[0]->at(1).middle(), about(18));
  EXPECT_TRUE(gradients[1]->at(0).is_zero());
  EXPECT_FALSE(gradients[2]);
}

TEST(OptimizerAudit, NamesEachWayToGoWrong) {
  const auto one = [](double value) { return Array::from_reals(f32, {1}, std::array{value}); };
  const auto verdict = [](std::string_view json, const Observation& seen) {
    const std::optional<Fault> fault = find_fault(typed_program(json), {{seen}});
    return fault ? fault->mismatch.label : "right";
  };
  const std::string_view frozen = R"({"parameters": [{"role": "frozen"}]})";
  EXPECT_EQ(verdict("{}", {one(1), one(1), one(-0.001)}), "right");
  EXPECT_EQ(verdict("{}", {one(1), one(1), one(0)}), "step");
  EXPECT_EQ(verdict("{}", {one(1), one(1), one(NAN)}), "step");
  EXPECT_EQ(verdict("{}", {one(2), one(2), one(-0.001)}), "gradient");
  EXPECT_EQ(verdict("{}", {one(1), one(0), one(-0.001)}), "gradient_changed");
  EXPECT_EQ(verdict("{}", {{}, {}, one(0)}), "no_gradient");
  EXPECT_EQ(verdict(frozen, {one(1), one(1), one(0)}), "stray_gradient");
  EXPECT_EQ(verdict(frozen, {{}, {}, one(1)}), "stray_move");
}

SHAPEFUZZ_SEEDED_SUITE(OptimizerReportedSearch, 20);

TEST_P(OptimizerReportedSearch, ShrinksToOneParameterThatNeverMoves) {
  const auto findings = test::findings_of("optimizer/reported", GetParam());
  ASSERT_EQ(findings.size(), 1);
  EXPECT_EQ(findings[0]["case"], nlohmann::json::object());
  EXPECT_THAT(findings[0]["message"], HasSubstr("never moves"));
}

/// A finding whose message has `words`, and in whose minimum `dim` is not 0.
MATCHER_P2(is_finding, words, dim, "") {
  return arg["message"].template get<std::string>().find(words) != std::string::npos &&
         arg["dims"].value(dim, 0) != 0;
}

SHAPEFUZZ_SEEDED_SUITE(OptimizerLibTorch, 10);

auto findings(const std::string& property) {
  return test::findings_of("optimizer/" + property, OptimizerLibTorch::GetParam(), 500);
}

TEST_P(OptimizerLibTorch, RediscoversTheFaultsOfTorchOptim) {
  EXPECT_THAT(findings("torch_adagrad/matches_reference"),
              Contains(is_finding("INTERNAL ASSERT FAILED", "late_group")));
  const auto adam = findings("torch_adam/matches_reference");
  EXPECT_THAT(adam, Contains(is_finding("want", "group_restores_default")));
  EXPECT_THAT(adam, Contains(is_finding("undefined Tensor", "amsgrad_switched_on")));
  EXPECT_THAT(findings("torch_rmsprop/matches_reference"),
              Contains(is_finding("undefined Tensor", "momentum_switched_on")));
}

TEST_P(OptimizerLibTorch, RediscoversTheFaultsOfTheFusedOperators) {
  for (const std::string target : {"torch_fused_sgd", "torch_fused_adam"}) {
    const auto found = findings(target + "/layout_independent");
    EXPECT_THAT(found, Contains(is_finding("all is contiguous", "gradient_strides_differ")));
    EXPECT_THAT(found, Contains(is_finding("outside the view", "gaps")));
  }
}

TEST(OptimizerGenerator, DrawsEveryFeature) {
  std::vector<std::string> features = {"shared",
                                       "frozen",
                                       "unused",
                                       "detach",
                                       "no_grad",
                                       "empty_mask",
                                       "late_gradient",
                                       "skipped_step",
                                       "accumulates",
                                       "steps.clear=to_zero",
                                       "group_options",
                                       "group_restores_default",
                                       "late_group",
                                       "changed_option",
                                       "momentum_switched_on",
                                       "amsgrad_switched_on",
                                       "centered_switched_on",
                                       "mixed_dtypes",
                                       "scalar",
                                       "empty"};
  using enum Algorithm;
  for (const Algorithm algorithm : {sgd, adam, adamw, rmsprop, adagrad}) {
    features.push_back("algorithm=" + std::string(name_of(algorithm)));
    for (const Option option : options_of(algorithm)) {
      features.push_back("options." + std::string(name_of(option)));
    }
  }
  EXPECT_THAT(test::never_drawn("optimizer/aten/matches_reference", features), IsEmpty());
  EXPECT_THAT(test::never_drawn("optimizer/aten/layout_independent",
                                {"gaps", "gradient_strides_differ", "state_strides_differ"}),
              IsEmpty());
  EXPECT_THAT(test::never_drawn("optimizer/aten/resumes",
                                {"late_group", "changed_option", "strided", "gaps"}),
              IsEmpty());
  EXPECT_THAT(test::never_drawn("optimizer/aten/refuses_invalid",
                                {"bad_option", "bad_group_option", "repeated_parameter", "non_leaf",
                                 "overlap", "gradient_shape"}),
              IsEmpty());
}

}  // namespace
}  // namespace sf::optimization
