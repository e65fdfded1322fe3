// Tests that use CUDA in this very process.
#include <ATen/ops/ones.h>
#include <gmock/gmock.h>

#include <shapefuzz/shapefuzz.h>

#include "targets/fused/tensors.h"
#include "tests/support/gpu.h"

namespace sf {
namespace {

class AfterCuda : public testing::Test {
 protected:
  void SetUp() override {
    if (!test::machine_has_gpu()) GTEST_SKIP() << "this machine has no GPU";
  }

  static at::Tensor on_gpu() { return at::ones({1}, at::kCUDA); }
};

TEST_F(AfterCuda, ACallOnCudaTensorsGetsTheDrawnIndexWidth) {
  fused::test_switches.always_64_bit = true;
  const kernel::Queue queue = fused::Call("pad", on_gpu()).queue();
  fused::test_switches = {};
  EXPECT_TRUE(queue.is_cuda);
  EXPECT_TRUE(queue.for_tests.always_64_bit);
}

TEST_F(AfterCuda, ATestSearchesOnTheGpuThoughAnEarlierOneUsedIt) {
  const auto is_on_gpu = given("x: f32[L]", [](const at::Tensor& x) { return x.is_cuda(); });
  SHAPEFUZZ_EXPECT(is_on_gpu, {.cases = 20, .timeout = 60, .device = "cuda"});
}

TEST_F(AfterCuda, FindSaysWhyItCannotSearch) {
  on_gpu();
  const auto any = given("x: f32[L]", [](const at::Tensor& x) { return x.defined(); });
  EXPECT_THAT([&] { find(any, {.device = "cuda"}); },
              testing::ThrowsMessage<std::runtime_error>(testing::HasSubstr("started CUDA")));
}

}  // namespace
}  // namespace sf
