// A user's tests, of which some use CUDA themselves. after_cuda_test.cpp runs them.
#include <gtest/gtest.h>

#include <cstdio>

#include <shapefuzz/expect.h>
#include <shapefuzz/find.h>

#include "fuzz/property/backend.h"

extern "C" int cuInit(unsigned flags);  // NOLINT(readability-identifier-naming)

namespace {

void use_cuda() {
  if (cuInit(0) != 0) throw std::runtime_error("CUDA error: initialization error");
}

class CudaBackend final : public sf::runner::Backend {
  void open(const sf::runner::Device& device, int /*worker*/) override {
    if (device.is_gpu) use_cuda();
  }
};

sf::Property is_below(int64_t limit, bool calls_cuda = false) {
  return sf::property(
      "below", [](sf::Source& src) { return src.dim("L", 1, 64); },
      [=](int64_t length) {
        if (calls_cuda) use_cuda();
        if (length >= limit) sf::fail("length", "reached " + std::to_string(length));
      });
}

bool earlier_test_ran = false;

TEST(Earlier, UsesCuda) {
  use_cuda();
  earlier_test_ran = true;
}

TEST(Later, PassesAndThenFailsOnCuda) {
  SHAPEFUZZ_EXPECT(is_below(100), {.device = "cuda"});
  SHAPEFUZZ_EXPECT(is_below(7), {.device = "cuda"});
}

TEST(Later, CallsCudaInASearchOnTheCpu) { SHAPEFUZZ_EXPECT(is_below(100, true)); }

TEST(Later, StaysOnTheCpu) { SHAPEFUZZ_EXPECT(is_below(earlier_test_ran ? 100 : 1)); }

TEST(Later, UsesCudaItself) {
  use_cuda();
  SHAPEFUZZ_EXPECT(is_below(9), {.device = "cuda"});
}

TEST(Later, SearchesOnlyAfterTheEarlierTest) {
  if (earlier_test_ran) SHAPEFUZZ_EXPECT(is_below(100), {.device = "cuda"});
}

TEST(Kept, Cases) {
  SHAPEFUZZ_EXPECT("test_states", {.cases = 20, .explain_time = 0, .corpus = "corpus"});
}

TEST(Kept, Renamed) { SHAPEFUZZ_EXPECT(is_below(100), {.cases = 20, .corpus = "corpus"}); }

TEST(Later, FindsOnCuda) {
  std::printf("%zu findings\n", sf::find(is_below(7), {.device = "cuda"}).findings.size());
}

TEST(Later, FindsOnTheCpuWithCuda) { sf::find(is_below(100, true), {.out = "out"}); }

}  // namespace

sf::runner::Backend& sf::detail::tensor_backend() {
  static CudaBackend backend;
  return backend;
}
