// For GoogleTests that launch kernels themselves.
#pragma once

#include <gmock/gmock.h>

#include <string>
#include <vector>

#include <shapefuzz/device_array.h>

#include "fuzz/simt/runtime/control.h"

/// nvcc allows no device lambda in a private member function, which a TEST's body is.
#define DEVICE_TEST(suite, name)             \
  void suite##name();                        \
  TEST(suite, name) {                        \
    shapefuzz_simt_control()->open(nullptr); \
    EXPECT_NO_THROW(suite##name());          \
    EXPECT_EQ(take_fault(), "");             \
  }                                          \
  void suite##name()

namespace sf::simt {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;
using Values = std::vector<int64_t>;

/// "CAUSE: MESSAGE", or nothing.
inline std::string take_fault() {
  const Report report = shapefuzz_simt_control()->end_case();
  return report.cause == nullptr ? "" : report.cause + std::string(": ") + report.message;
}

template <class Function>
__global__ void evaluate(Function function, int64_t* results) {
  results[threadIdx.x] = function(static_cast<int>(threadIdx.x));
}

/// What each of a block's threads gets from `function(threadIdx.x)`. Nothing after a fault.
template <class Function>
Values by_thread(int threads, Function function) {
  const DeviceArray results(i64, {threads});
  evaluate<<<1, threads>>>(function, results.data<int64_t>());
  return cudaDeviceSynchronize() == cudaSuccess ? results.to_host().integers() : Values();
}

}  // namespace sf::simt
