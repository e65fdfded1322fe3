#include <ATen/ops/ones.h>
#include <ATen/record_function.h>
#include <gmock/gmock.h>

#include "fuzz/aten/aten_backend.h"

namespace sf::aten {
namespace {

std::vector<uint64_t> traced(const std::function<void()>& call) {
  std::vector<uint64_t> traits;
  trace_operators([&](uint64_t trait) { traits.push_back(trait); });
  call();
  at::clearThreadLocalCallbacks();
  return traits;
}

std::vector<uint64_t> product_of(at::IntArrayRef first, at::IntArrayRef second) {
  const at::Tensor one = at::ones(first);
  const at::Tensor other = at::ones(second);
  return traced([&] { one.mul(other); });
}

TEST(OperatorTrace, SeesHowArgumentsBroadcastAndNotTheirSizes) {
  EXPECT_EQ(product_of({4, 1}, {4}), product_of({9, 1}, {9}));
  EXPECT_NE(product_of({4, 1}, {4}), product_of({4}, {4}));
  EXPECT_NE(product_of({4, 1}, {1, 4}), product_of({4, 1}, {4, 4}));
}

TEST(OperatorTrace, LeavesOutInnerCallsAndGoesOnAfterAnError) {
  const at::Tensor two = at::ones({2});
  const at::Tensor five = at::ones({5});
  const std::vector<uint64_t> traits = traced([&] {
    EXPECT_THROW(two.mul(five), c10::Error);
    two.softmax(0);
  });
  EXPECT_EQ(traits.size(), 2);
}

}  // namespace
}  // namespace sf::aten
