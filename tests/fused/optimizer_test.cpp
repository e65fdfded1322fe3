#include <ATen/ops/arange.h>
#include <ATen/ops/from_blob.h>
#include <ATen/ops/full.h>
#include <ATen/ops/ones.h>
#include <ATen/ops/tensor.h>
#include <ATen/ops/zeros.h>
#include <c10/core/GradMode.h>
#include <c10/core/InferenceMode.h>
#include <gtest/gtest.h>

#include <random>
#include <set>

#include <shapefuzz/fused/optimizer.h>

namespace sf::fused {
namespace {

std::string refusal(const std::function<void()>& call) {
  try {
    call();
  } catch (const std::invalid_argument& error) {
    return error.what();
  }
  return "";
}

std::string sgd_refusal(const std::vector<SgdSlot>& slots, const SgdOptions& options = {}) {
  return refusal([&] { sgd_step(slots, options); });
}

std::string adam_refusal(const std::vector<AdamSlot>& slots, const AdamOptions& options = {}) {
  return refusal([&] { adam_step(slots, options); });
}

AdamSlot fresh(const at::Tensor& parameter, const at::Tensor& gradient) {
  const auto zeros = [&] { return parameter.new_zeros(parameter.sizes()); };
  return {parameter, gradient, zeros(), zeros(), zeros()};
}

TEST(FusedOptimizer, SgdStartsMomentumAtTheGradient) {
  std::vector<SgdSlot> slots = {{at::ones({1}), at::full({1}, 2.0), at::full({1}, NAN), true}};
  const SgdOptions options{.lr = 0.5, .momentum = 0.5, .dampening = 0.25};
  sgd_step(slots, options);
  EXPECT_EQ(slots[0].parameter.item<float>(), 0);
  slots[0].momentum_is_new = false;
  sgd_step(slots, options);
  EXPECT_EQ(slots[0].momentum.item<float>(), 2.5);
  EXPECT_EQ(slots[0].parameter.item<float>(), -1.25);
}

TEST(FusedOptimizer, AdamCorrectsEachTensorByItsOwnStep) {
  std::vector slots = {fresh(at::ones({}, at::kHalf), at::full({}, 2, at::kHalf)),
                       fresh(at::ones({}, at::kDouble), at::full({}, 2, at::kDouble))};
  slots[1].step = 2;
  adam_step(slots, {.lr = 0.75, .beta1 = 0.5, .beta2 = 0, .eps = 0});
  EXPECT_EQ(slots[0].parameter.item<double>(), 0.25);
  EXPECT_EQ(slots[1].parameter.item<double>(), 0.5);
  EXPECT_EQ(slots[1].average.item<double>(), 1);
  EXPECT_EQ(slots[1].squares.item<double>(), 4);
}

TEST(FusedOptimizer, RoundsAlikeInPacksTailsAndStrides) {
  for (const at::ScalarType type : {at::kFloat, at::kDouble, at::kHalf, at::kBFloat16}) {
    const at::Tensor values = at::arange(1, 1 + (37 * 41)).div(77).to(type).view({37, 41});
    const at::Tensor gapped = values.new_zeros({41, 37, 2}).select(2, 1).t().copy_(values);
    const at::Tensor by_rows = values.clone();
    std::vector slots = {fresh(values.clone(), values), fresh(gapped, values)};
    for (int64_t row = 0; row < 37; ++row) slots.push_back(fresh(by_rows[row], values[row]));
    adam_step(slots, {.lr = 0.3, .eps = 0.1, .weight_decay = 0.1, .amsgrad = true});
    EXPECT_FALSE(gapped.equal(values));
    EXPECT_TRUE(gapped.equal(slots[0].parameter));
    EXPECT_TRUE(by_rows.equal(slots[0].parameter));
  }
}

// The contract accepts anything after an overflow, but a loss scaler must see it.
TEST(FusedOptimizer, KeepsNan) {
  for (const at::ScalarType type : {at::kFloat, at::kDouble, at::kHalf, at::kBFloat16}) {
    const AdamSlot slot = fresh(at::ones({2}, type), at::tensor({NAN, 1.0F}).to(type));
    slot.peak[1].fill_(NAN);
    adam_step({&slot, 1}, {.amsgrad = true});
    EXPECT_TRUE(slot.peak.isnan().all().item<bool>());
    EXPECT_TRUE(slot.parameter.isnan().all().item<bool>());
  }
}

TEST(FusedOptimizer, RefusesByNameBeforeItWrites) {
  const AdamSlot good = fresh(at::ones({2, 3}), at::ones({2, 3}));
  AdamSlot bad = fresh(at::ones({2, 3}), at::ones({3, 2}));
  EXPECT_EQ(adam_refusal({good, bad}),
            "adam_step: gradient 1 has shape [3,2] but parameter 1 has [2,3]");
  bad.gradient = at::ones({2, 3}, at::kHalf);
  EXPECT_EQ(adam_refusal({good, bad}), "adam_step: gradient 1 is f16 but parameter 1 is f32");
  bad.gradient = good.gradient;
  bad.step = 0;
  EXPECT_EQ(adam_refusal({good, bad}), "adam_step: step 1 is 0 but steps count from 1");
  EXPECT_EQ(adam_refusal({good, fresh(good.parameter, good.gradient)}),
            "adam_step: parameter 0 (shape [2,3], strides [3,1]) and parameter 1 (shape [2,3], "
            "strides [3,1]) share memory; only gradients may");
  EXPECT_EQ(sgd_refusal({{good.parameter, good.gradient}}, {.momentum = 0.9}),
            "sgd_step: momentum 0 is missing");
  EXPECT_EQ(sgd_refusal({{at::ones({2}, at::kInt), at::ones({2}, at::kInt)}}),
            "sgd_step: parameter 0 is i32 but must be floating");
  EXPECT_TRUE(good.parameter.equal(good.gradient));
}

// A slot that follows others of its kind is checked by a shorter way than the first.
TEST(FusedOptimizer, RefusesEachBadTensorOfALaterSlot) {
  const auto ones = [] { return at::ones({2, 3}); };
  const auto inference = [&] {
    const c10::InferenceMode mode;
    return ones();
  };
  const auto named = {std::pair("parameter", &AdamSlot::parameter),
                      std::pair("gradient", &AdamSlot::gradient),
                      std::pair("average", &AdamSlot::average),
                      std::pair("squares", &AdamSlot::squares), std::pair("peak", &AdamSlot::peak)};
  const AdamSlot good = fresh(ones(), ones());
  const at::Tensor spare = at::ones({7});
  const at::Tensor misaligned = at::from_blob(static_cast<char*>(spare.data_ptr()) + 1, {2, 3});
  for (const auto& [name, member] : named) {
    std::vector<at::Tensor> bad = {
        at::Tensor(),         at::ones({3, 2}),   at::ones({2, 3, 1}), ones().to(at::kInt),
        ones().to(at::kMeta), ones().to_sparse(), ones()._neg_view(),  ones().requires_grad_(),
        misaligned,           good.squares};
    if (member != &AdamSlot::gradient)
      bad.insert(bad.end(), {inference(), at::ones({3}).expand({2, 3})});
    for (size_t index = 0; index < bad.size(); ++index) {
      AdamSlot later = fresh(ones(), ones());
      later.*member = bad[index];
      const std::string message = adam_refusal({good, later}, {.amsgrad = true});
      EXPECT_NE(message.find(std::string(name) + " 1"), std::string::npos) << index << message;
    }
  }
  // An inference tensor may be read, and so be the kind of the tensor before.
  const at::Tensor zeros = at::zeros({2, 3});
  EXPECT_TRUE(sgd_refusal({{zeros, inference()}, {inference(), inference()}})
                  .starts_with("sgd_step: parameter 1 is an inference tensor"));
  EXPECT_FALSE(zeros.any().item<bool>());
  EXPECT_TRUE(good.parameter.equal(ones()));
  EXPECT_EQ(good.parameter._version(), good.gradient._version());
}

TEST(FusedOptimizer, UpdatesManyTensorsAsItDoesEachAlone) {
  std::vector<AdamSlot> together;
  std::vector<AdamSlot> alone;
  for (int64_t index = 0; index < 50; ++index) {
    const int64_t rows = index * 7 % 23;
    const at::Tensor values =
        at::arange(rows * 19).sin().to(index % 11 < 8 ? at::kFloat : at::kHalf).view({rows, 19});
    for (auto* slots : {&together, &alone}) {
      const at::Tensor parameter =
          index % 9 == 4 ? values.t().contiguous().t().clone() : values.clone();
      slots->push_back(fresh(parameter, values));
      slots->back().step = 1 + (index / 3);
    }
  }
  adam_step(together, {.lr = 0.3});
  for (size_t index = 0; index < alone.size(); ++index) {
    adam_step({&alone[index], 1}, {.lr = 0.3});
    for (const auto member : {&AdamSlot::parameter, &AdamSlot::average, &AdamSlot::squares}) {
      EXPECT_TRUE((together[index].*member).equal(alone[index].*member)) << index;
      EXPECT_EQ((together[index].*member)._version(), (alone[index].*member)._version()) << index;
    }
    EXPECT_EQ(together[index].squares._version(), together[index].peak._version() + 1) << index;
  }
}

// The contract's bad options stop at the groups that its binding puts around the kernel.
TEST(FusedOptimizer, RefusesBadOptions) {
  EXPECT_EQ(adam_refusal({}), "");
  EXPECT_EQ(adam_refusal({}, {.eps = -1e-9}),
            "adam_step: eps is -1e-09 but must be finite and at least 0");
  EXPECT_EQ(adam_refusal({}, {.beta2 = 1}),
            "adam_step: beta2 is 1 but must be at least 0 and below 1");
  EXPECT_EQ(sgd_refusal({}, {.lr = NAN}), "sgd_step: lr is nan but must be finite and at least 0");
  EXPECT_EQ(sgd_refusal({}, {.nesterov = true}),
            "sgd_step: momentum is 0 and dampening is 0, but nesterov needs momentum and no "
            "dampening");
}

TEST(FusedOptimizer, RefusesExactlyTheViewsThatOverlap) {
  const at::Tensor memory = at::zeros({256});
  std::mt19937 random(0);  // NOLINT(bugprone-random-generator-seed): it must repeat.
  const auto below = [&](int64_t bound) { return static_cast<int64_t>(random() % bound); };
  int overlapping = 0;
  constexpr int trials = 4000;
  for (int trial = 0; trial < trials; ++trial) {
    std::multiset<int64_t> written;
    std::set<int64_t> read;
    const auto view = [&](at::IntArrayRef sizes, auto& offsets) {
      const std::array strides = {below(13), below(13), below(13)};
      const int64_t first = below(100);
      for (int64_t index = 0; index < sizes[0] * sizes[1] * sizes[2]; ++index) {
        offsets.insert(first + (index % sizes[0] * strides[0]) +
                       (index / sizes[0] % sizes[1] * strides[1]) +
                       (index / sizes[0] / sizes[1] * strides[2]));
      }
      return memory.as_strided(sizes, strides, first);
    };
    std::vector<SgdSlot> slots(2);
    for (SgdSlot& slot : slots) {
      const std::array sizes = {1 + below(4), 1 + below(3), 1 + below(2)};
      slot = {view(sizes, written), view(sizes, read)};
    }
    const bool overlaps = std::ranges::any_of(
        written, [&](int64_t offset) { return written.count(offset) + read.count(offset) > 1; });
    ASSERT_EQ(!sgd_refusal(slots).empty(), overlaps) << "in trial " << trial;
    overlapping += overlaps ? 1 : 0;
  }
  EXPECT_GT(overlapping, trials / 10);
  EXPECT_LT(overlapping, trials * 9 / 10);
}

TEST(FusedOptimizer, NeedsNoGradAndTellsAutogradOfTheWrite) {
  const AdamSlot slot = fresh(at::ones({2}).requires_grad_(), at::ones({2}));
  const at::Tensor loss = slot.parameter.square().sum();
  EXPECT_TRUE(adam_refusal({slot}).starts_with("adam_step: parameter 0 requires a gradient"));
  {
    const c10::AutoGradMode no_grad(false);
    adam_step({&slot, 1});
  }
  EXPECT_THROW(loss.backward(), c10::Error);
}

TEST(FusedOptimizer, WritesInferenceTensorsInInferenceModeOnly) {
  SgdSlot slot;
  {
    const c10::InferenceMode inference;
    slot = {at::ones({1}), at::ones({1})};
    sgd_step({&slot, 1}, {.lr = 1});
  }
  EXPECT_TRUE(sgd_refusal({slot}).starts_with("sgd_step: parameter 0 is an inference tensor"));
  EXPECT_EQ(slot.parameter.item<float>(), 0);
}

}  // namespace
}  // namespace sf::fused
