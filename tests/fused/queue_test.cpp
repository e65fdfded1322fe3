#include <ATen/ops/ones.h>
#include <gtest/gtest.h>

#include "targets/fused/tensors.h"

namespace sf::fused {
namespace {

// A call on CUDA tensors makes its queue without the override too.
TEST(Queue, HasTheIndexWidthOfTheCaseWithoutTheOverrideForTheCpu) {
  ASSERT_FALSE(cpu_queue_override);
  for (const bool always_64_bit : {true, false}) {
    test_switches.always_64_bit = always_64_bit;
    EXPECT_EQ(Call("pad", at::ones({1})).queue().for_tests.always_64_bit, always_64_bit);
  }
}

}  // namespace
}  // namespace sf::fused
