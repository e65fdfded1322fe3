// Sum of a strided vector: shuffles within a warp, shared memory within a block, then an atomic.
#include <cstdint>

constexpr int kThreads = 128;
constexpr int kWarpSize = 32;
constexpr int kWarps = kThreads / kWarpSize;

__device__ float warp_sum(float value) {
  for (int offset = kWarpSize / 2; offset > 0; offset /= 2) {
    value += __shfl_down_sync(0xffffffffu, value, offset);
  }
  return value;
}

__global__ void block_sum(const float* x, float* total, int64_t n, int64_t stride) {
  __shared__ float warp_sums[kWarps];
  const int lane = threadIdx.x % kWarpSize;
  const int warp = threadIdx.x / kWarpSize;
  const int64_t i = static_cast<int64_t>(blockIdx.x) * kThreads + threadIdx.x;

  float value = warp_sum(i < n ? x[i * stride] : 0.0f);
  if (lane == 0) {
    warp_sums[warp] = value;
  }
  __syncthreads();
  if (warp == 0) {
    value = warp_sum(lane < kWarps ? warp_sums[lane] : 0.0f);
    if (lane == 0) {
      atomicAdd(total, value);
    }
  }
}

// The blocks add to `total`, so the caller must zero it.
extern "C" void launch(const float* x, float* total, int64_t n, int64_t stride) {
  const int64_t blocks = (n + kThreads - 1) / kThreads;
  block_sum<<<blocks, kThreads>>>(x, total, n, stride);
}
