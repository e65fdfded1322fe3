// Pairs of kernels that differ in little, of which one has a fault.
#include <cuda_fp16.h>

#include "tests/simt/on_device.cuh"

namespace sf::simt {
namespace {

/// What a launch with eight zeros gives.
std::string fault_of(void (*kernel)(int*, bool), int blocks, int threads, bool is_right) {
  const DeviceArray zeros(Array(i32, {8}));
  kernel<<<blocks, threads>>>(zeros.data<int>(), is_right);
  return take_fault();
}

void expect_only_when_wrong(const char* cause, void (*kernel)(int*, bool), int blocks,
                            int threads) {
  EXPECT_EQ(fault_of(kernel, blocks, threads, true), "");
  EXPECT_THAT(fault_of(kernel, blocks, threads, false), StartsWith(cause));
}

__global__ void many_write_one_value(int* out, bool is_right) {
  __shared__ int found;
  if (threadIdx.x < 32 || is_right) found = out[0] + 1;
  asm volatile("" ::: "memory");
  if (threadIdx.x == 40) out[1] = found;
}

DEVICE_TEST(Races, AValueThatManyWriteIsSafeOnlyForThem) {
  expect_only_when_wrong("shared-race", many_write_one_value, 1, 64);
}

__global__ void volatile_read_then_write(int* out, bool is_right) {
  __shared__ volatile int value;
  if (threadIdx.x == 0) value = 1;
  __syncthreads();
  if (threadIdx.x == 0) out[0] = value;
  if (is_right) __syncthreads();
  if (threadIdx.x == 32) value = 2;
}

DEVICE_TEST(Races, AVolatileReadOfSharedMemoryRacesWithALaterWrite) {
  expect_only_when_wrong("shared-race", volatile_read_then_write, 1, 64);
}

__global__ void last_block_overwrites(int* out, bool is_right) {
  out[2 + blockIdx.x] = out[1];
  __syncthreads();
  if (is_right) {
    if (atomicAdd(out, 1) == 1) out[1] = 9;
  } else {
    atomicAdd(out + 4, 2);
    if (blockIdx.x == 1) out[1] = 9;
  }
}

__global__ void counter_for_lock(int* out, bool is_right) {
  if (is_right) {
    while (atomicCAS(out, 0, 1) != 0) {
    }
  } else {
    atomicAdd(out, 1);
  }
  out[1] += 1;
  __threadfence();
  atomicAdd(out, -1);
}

DEVICE_TEST(Races, AnAtomicWhoseResultIsUnusedOrdersNothing) {
  expect_only_when_wrong("global-race", last_block_overwrites, 2, 1);
  expect_only_when_wrong("global-race", counter_for_lock, 2, 1);
}

__global__ void fence_for_a_tile(int* out, bool is_right) {
  if (threadIdx.x < 2) {
    out[2 + (2 * blockIdx.x) + threadIdx.x] = 1;
    if (is_right) __syncwarp(0b11);
    if (threadIdx.x == 0) {
      __threadfence();
      if (atomicAdd(out, 1) == 1) out[1] = out[2] + out[3];
    }
  }
  __syncthreads();
}

DEVICE_TEST(Races, AFenceCoversTheLanesThatHaveJoinedIt) {
  expect_only_when_wrong("global-race", fence_for_a_tile, 2, 32);
}

__global__ void named_barrier(int* /*out*/, bool is_right) {
  asm volatile("bar.sync 1, %0;" ::"r"(is_right ? 64 : 128));
}

DEVICE_TEST(Barriers, OneThatWantsMoreThreadsThanThereAreNeverOpens) {
  expect_only_when_wrong("divergent-barrier", named_barrier, 1, 64);
}

__global__ void last_pair(const __half2* pairs, float* out, bool is_right) {
  const __half2 pair = __ldg(pairs + 1);
  *out = is_right ? __low2float(pair) : __high2float(pair);
}

DEVICE_TEST(Bounds, TheRestOfTheLastWordMustNotMatter) {
  const DeviceArray three(Array(f16, {3}));
  const DeviceArray out(f32, {});
  last_pair<<<1, 1>>>(three.data<__half2>(), out.data<float>(), true);
  EXPECT_EQ(take_fault(), "");
  last_pair<<<1, 1>>>(three.data<__half2>(), out.data<float>(), false);
  EXPECT_THAT(take_fault(), StartsWith("out-of-bounds"));
}

}  // namespace
}  // namespace sf::simt
