// Intrinsics and calls, against the values that CUDA defines for them.
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>

#include <bit>
#include <random>

#include "tests/simt/on_device.cuh"

// simt keeps its tables to the end, by design.
// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" const char* __asan_default_options() { return "detect_leaks=0"; }

namespace sf::simt {
namespace {

DEVICE_TEST(Device, ShufflesStayInTheirGroupOfLanes) {
  EXPECT_THAT(by_thread(8, [] __device__(int i) { return __shfl_sync(0xff, i, 5, 4); }),
              ElementsAre(1, 1, 1, 1, 5, 5, 5, 5));
  EXPECT_THAT(by_thread(8, [] __device__(int i) { return __shfl_up_sync(0xff, i, 1, 4); }),
              ElementsAre(0, 0, 1, 2, 4, 4, 5, 6));
  EXPECT_THAT(by_thread(8, [] __device__(int i) { return __shfl_down_sync(0xff, i * 1.0, 3, 4); }),
              ElementsAre(3, 1, 2, 3, 7, 5, 6, 7));
  // A group may read an earlier group, but not a later one.
  EXPECT_THAT(by_thread(8, [] __device__(int i) { return __shfl_xor_sync(0xff, i, 4, 4); }),
              ElementsAre(0, 1, 2, 3, 0, 1, 2, 3));
}

DEVICE_TEST(Device, VotesCountTheLanesOfTheirMask) {
  EXPECT_THAT(
      by_thread(4, [] __device__(int i) { return __ballot_sync(i < 2 ? 0b11 : 0b1100, i != 2); }),
      ElementsAre(0b11, 0b11, 0b1000, 0b1000));
  EXPECT_THAT(by_thread(4, [] __device__(int i) { return __match_any_sync(~0U, i % 3); }),
              ElementsAre(0b1001, 0b10, 0b100, 0b1001));
  EXPECT_EQ(by_thread(33, [] __device__(int i) { return __any_sync(~0U, i == 32); }).front(), 0);
  EXPECT_EQ(by_thread(33, [] __device__(int i) { return __all_sync(~0U, i == 32); }).back(), 1);
  EXPECT_EQ(by_thread(70, [] __device__(int i) { return __syncthreads_count(i % 2); }),
            Values(70, 35));
  EXPECT_EQ(by_thread(70, [] __device__(int i) { return __syncthreads_and(i); }), Values(70, 0));
  EXPECT_EQ(by_thread(70, [] __device__(int i) { return __syncthreads_or(i == 3); }),
            Values(70, 1));
}

/// What `update` leaves of `start` once four threads have applied it.
template <class T, class Update>
int64_t after_four(T start, Update update) {
  return by_thread(4,
                   [=] __device__(int i) {
                     __shared__ T value;
                     if (i == 0) value = start;
                     __syncthreads();
                     update(&value, i);
                     __syncthreads();
                     return static_cast<int64_t>(value);
                   })
      .front();
}

DEVICE_TEST(Device, AtomicsWrapAndCompareByTheirType) {
  EXPECT_EQ(after_four(INT32_MAX, [] __device__(int* at, int) { atomicAdd(at, 1); }),
            INT32_MIN + 3);
  EXPECT_EQ(after_four(0.5, [] __device__(double* at, int i) { atomicAdd(at, i + 0.125); }), 7);
  EXPECT_EQ(
      after_four(__half(1.0F), [] __device__(__half * at, int) { atomicAdd(at, __half(2.0F)); }),
      9);
  EXPECT_EQ(after_four(0, [] __device__(int* at, int i) { atomicMin(at, -i); }), -3);
  EXPECT_EQ(after_four(0U, [] __device__(unsigned* at, int i) { atomicMax(at, -i); }), UINT32_MAX);
  EXPECT_EQ(after_four(0ULL, [] __device__(unsigned long long* at,
                                           int i) { atomicOr(at, 1ULL << (i * 16)); }),
            0x1000100010001);
  EXPECT_EQ(after_four(0U, [] __device__(unsigned* at, int) { atomicInc(at, 2); }), 1);
  EXPECT_EQ(after_four(0U, [] __device__(unsigned* at, int) { atomicDec(at, 2); }), 2);
}

DEVICE_TEST(Device, AWarpThatSpinsLetsALaterWarpRun) {
  const auto wait_for_last = [] __device__(int i) {
    __shared__ int flag;
    if (i == 0) flag = 0;
    __syncthreads();
    if (i == 63) atomicExch(&flag, 1);
    while (i < 32 && !__any_sync(~0U, atomicAdd(&flag, 0))) {
    }
    return 1;
  };
  EXPECT_EQ(by_thread(64, wait_for_last), Values(64, 1));
}

__host__ __device__ int64_t converted(float value, int way) {
  switch (way) {
    case 0:
      return __half_as_ushort(__float2half_rn(value));
    case 1:
      return __half_as_ushort(__float2half_rz(value));
    case 2:
      return __half_as_ushort(__float2half_rd(value));
    case 3:
      return __half_as_ushort(__float2half_ru(value));
    case 4:
      return __half_as_ushort(__double2half(value * (1 + 0x1p-40)));
    case 5:
      return __bfloat16_as_ushort(__float2bfloat16_rn(value));
    case 6:
      return __bfloat16_as_ushort(__float2bfloat16_rz(value));
    case 7:
      return __half2int_rz(__float2half_rn(value));
    default:
      return __nv_cvt_float_to_fp8(value, __NV_SATFINITE, way == 8 ? __NV_E4M3 : __NV_E5M2);
  }
}

DEVICE_TEST(Device, ConversionsAreThoseOfTheHeadersHostFunctions) {
  // NOLINTNEXTLINE(bugprone-random-generator-seed): a test must repeat.
  std::mt19937 random(1);
  for (int round = 0; round < 40; ++round) {
    // Most are ties, or next to one, in the range of a half.
    std::vector<int64_t> bits(1024);
    for (int64_t& one : bits) {
      const uint32_t any = random();
      const uint32_t in_range = (any & 0x807FF000) | (100 + (random() % 45)) << 23;
      one = static_cast<int32_t>(round < 10 ? any : in_range + (random() % 3) - 1);
    }
    const DeviceArray inputs(Array::from_integers(i32, {1024}, bits));
    const float* values = inputs.data<float>();
    Values want;
    for (const int64_t one : bits)
      want.push_back(converted(std::bit_cast<float>(static_cast<int32_t>(one)), round % 10));
    EXPECT_EQ(by_thread(1024, [=] __device__(int i) { return converted(values[i], round % 10); }),
              want)
        << round;
  }
}

DEVICE_TEST(Device, AnAtomicMayNotChangeTheBytesAfterABuffer) {
  const DeviceArray half_a_word(Array(i16, {}));
  auto* word = half_a_word.data<unsigned>();
  by_thread(1, [=] __device__(int) { return atomicAdd(word, 1); });
  EXPECT_EQ(take_fault(), "");
  by_thread(1, [=] __device__(int) { return atomicAdd(word, 1 << 16); });
  EXPECT_THAT(take_fault(), StartsWith("out-of-bounds"));
}

struct Shape2D {
  __device__ virtual int area(int side) const = 0;
};
struct Square : Shape2D {
  __device__ int area(int side) const override { return side * side; }
};
struct Triangle : Shape2D {
  __device__ int area(int side) const override { return side * side / 2; }
};

__device__ __noinline__ int area_of(const Shape2D& shape, int side) { return shape.area(side); }

DEVICE_TEST(Device, LanesCallDifferentFunctionsThroughAPointer) {
  const auto area = [] __device__(int i) {
    const Square square;
    const Triangle triangle;
    return area_of(i % 2 == 0 ? static_cast<const Shape2D&>(square) : triangle, i);
  };
  EXPECT_THAT(by_thread(6, area), ElementsAre(0, 0, 4, 4, 16, 12));
}

__device__ __noinline__ int fibonacci(int n) {
  return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

DEVICE_TEST(Device, WhatSimtLacksIsNamedOnceItIsReached) {
  EXPECT_THAT(by_thread(2, [] __device__(int i) { return fibonacci(i); }), ElementsAre(0, 1));
  by_thread(6, [] __device__(int i) { return fibonacci(i); });
  EXPECT_THAT(take_fault(), StartsWith("unsupported: simt lacks recursion"));
  by_thread(1, [] __device__(int i) { return tex1Dfetch<int>(0, i); });
  EXPECT_THAT(take_fault(), StartsWith("unsupported: simt lacks the instruction tex.1d"));
}

DEVICE_TEST(Device, AKernelPrintsAndAllocates) {
  testing::internal::CaptureStdout();
  const auto print = [] __device__(int i) {
    int* own = new int[i + 1];
    own[i] = 10 * i;
    printf("%d %5.2f %s %lld%%\n", i, own[i] / 4.0, "of", 1LL << 40);
    const int value = own[i];
    delete[] own;
    return value;
  };
  EXPECT_THAT(by_thread(2, print), ElementsAre(0, 10));
  EXPECT_EQ(testing::internal::GetCapturedStdout(),
            "0  0.00 of 1099511627776%\n1  2.50 of 1099511627776%\n");
}

DEVICE_TEST(Device, LanesMayShuffleFromDifferentLines) {
  const auto swap = [] __device__(int i) {
    if (i % 2 == 0) return 10 * __shfl_xor_sync(0xf, i, 1);
    return -__shfl_xor_sync(0xf, i + 100, 1);
  };
  EXPECT_THAT(by_thread(4, swap), ElementsAre(1010, 0, 1030, -2));
}

DEVICE_TEST(Device, ANamedBarrierOrdersOnlyItsWarps) {
  const auto pass_on = [](int reader) {
    return by_thread(96, [=] __device__(int i) {
      __shared__ int value;
      if (i == 0) value = reader;
      if (i < 32) asm volatile("bar.arrive 1, 64;" ::: "memory");
      if (i / 32 == 1) asm volatile("bar.sync 1, 64;" ::: "memory");
      return i == reader ? value : 0;
    });
  };
  EXPECT_EQ(pass_on(40).at(40), 40);
  pass_on(70);
  EXPECT_THAT(take_fault(), StartsWith("shared-race"));
}

}  // namespace
}  // namespace sf::simt
