// Sum of a strided vector: shuffles within a warp, shared memory within a block, then an atomic.
#include <cstdint>

constexpr int block_size = 128;
constexpr int warp_size = 32;
constexpr int warp_count = block_size / warp_size;

__device__ float warp_sum(float value) {
  for (int offset = warp_size / 2; offset > 0; offset /= 2) {
    value += __shfl_down_sync(0xffffffffu, value, offset);
  }
  return value;
}

__global__ void block_sum(const float* x, float* total, int64_t n, int64_t stride) {
  __shared__ float warp_sums[warp_count];
  const int lane = threadIdx.x % warp_size;
  const int warp = threadIdx.x / warp_size;
  const int64_t i = static_cast<int64_t>(blockIdx.x) * block_size + threadIdx.x;

  float value = warp_sum(i < n ? x[i * stride] : 0.0f);
  if (lane == 0) {
    warp_sums[warp] = value;
  }
  __syncthreads();
  if (warp == 0) {
    value = warp_sum(lane < warp_count ? warp_sums[lane] : 0.0f);
    if (lane == 0) {
      atomicAdd(total, value);
    }
  }
}

// The blocks add to `total`, so the caller must zero it.
extern "C" void launch(const float* x, float* total, int64_t n, int64_t stride) {
  const int64_t blocks = (n + block_size - 1) / block_size;
  block_sum<<<blocks, block_size>>>(x, total, n, stride);
}
