// The kernel library as nvcc built it. These tests need a GPU; without one they show that it links.
#include <cuda_runtime_api.h>
#include <gmock/gmock.h>

#include <array>
#include <future>

#include <shapefuzz/kernel/pad.h>

#include "tests/support/gpu.h"

namespace sf::kernel {
namespace {

bool has_gpu() {
  int count = 0;
  return cudaGetDeviceCount(&count) == cudaSuccess && count > 0;
}

struct Memory {
  std::array<int32_t, 3> samples = {1, 2, 3};
  std::array<int32_t, 4> data = {};
  std::array<int64_t, 2> lengths = {};
  std::array<uint8_t, 4> mask = {};
};

/// [1, 2] and [3].
void pad_two(Memory* memory, const Queue& queue) {
  const std::array<int64_t, 1> one = {1};
  const std::array<int64_t, 1> two = {2};
  const std::array<int64_t, 2> square = {2, 2};
  const std::array<int64_t, 2> rows = {2, 1};
  const std::array<std::optional<View>, 2> samples = {
      View{memory->samples.data(), Type::i32, two, one},
      View{memory->samples.data() + 2, Type::i32, one, one}};
  const int32_t pad_value = -1;
  pad(samples, &pad_value, {},
      {.data = {memory->data.data(), Type::i32, square, rows},
       .lengths = {memory->lengths.data(), Type::i64, two, one},
       .mask = {memory->mask.data(), Type::boolean, square, rows}},
      queue);
}

TEST(Stream, WithoutAGpuACudaCallIsAnErrorThatSaysSo) {
  if (has_gpu()) GTEST_SKIP() << "there is a GPU";
  Memory memory;
  EXPECT_THAT([&] { pad_two(&memory, {.is_cuda = true}); },
              testing::ThrowsMessage<std::runtime_error>(testing::HasSubstr("CUDA error: ")));
}

TEST(Stream, ACallReturnsWhileItsStreamIsHeldUpAndRunsAfterWhatCameBefore) {
  if (!has_gpu() && !test::machine_has_gpu()) GTEST_SKIP() << "this machine has no GPU";
  cudaStream_t stream = nullptr;
  void* block = nullptr;
  ASSERT_EQ(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), cudaSuccess);
  ASSERT_EQ(cudaMalloc(&block, sizeof(Memory)), cudaSuccess);
  auto* on_device = static_cast<Memory*>(block);
  Memory memory;
  ASSERT_EQ(cudaMemcpy(block, &memory, sizeof memory, cudaMemcpyHostToDevice), cudaSuccess);
  // A first call loads code and pins memory, which may wait.
  pad_two(on_device, {.is_cuda = true, .stream = stream});
  ASSERT_EQ(cudaMemsetAsync(on_device->samples.data(), 0, 4, stream), cudaSuccess);
  ASSERT_EQ(cudaStreamSynchronize(stream), cudaSuccess);

  std::promise<void> has_returned;
  const auto hold_up = [](void* promise) {
    static_cast<std::promise<void>*>(promise)->get_future().wait();
  };
  ASSERT_EQ(cudaLaunchHostFunc(stream, hold_up, &has_returned), cudaSuccess);
  ASSERT_EQ(cudaMemsetAsync(on_device->samples.data() + 1, 0, 4, stream), cudaSuccess);
  pad_two(on_device, {.is_cuda = true, .stream = stream});
  has_returned.set_value();

  ASSERT_EQ(cudaStreamSynchronize(stream), cudaSuccess);
  ASSERT_EQ(cudaMemcpy(&memory, block, sizeof memory, cudaMemcpyDeviceToHost), cudaSuccess);
  EXPECT_THAT(memory.data, testing::ElementsAre(0, 0, 3, -1));
  EXPECT_THAT(memory.lengths, testing::ElementsAre(2, 1));
}

}  // namespace
}  // namespace sf::kernel
