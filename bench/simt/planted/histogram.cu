// Adds a histogram of `values` to `counts`. Each block counts in shared memory to cut contention.
#include <cstdint>

constexpr int block_size = 128;
constexpr int most_bins = 512;
constexpr int64_t most_blocks = 4;

__global__ void histogram(const int* values, int* counts, int64_t n, int64_t bins) {
  __shared__ int local[most_bins];
  const int tid = threadIdx.x;

  for (int slot = tid; slot < bins; slot += block_size) {
    local[slot] = 0;
  }
  __syncthreads();
  const int64_t step = static_cast<int64_t>(gridDim.x) * block_size;
  for (int64_t i = blockIdx.x * block_size + tid; i < n; i += step) {
    atomicAdd(&local[values[i]], 1);
  }
  __syncthreads();
  for (int bin = tid; bin < bins; bin += block_size) {
    atomicAdd(&counts[bin], local[bin]);
  }
}

// `bins` must not exceed most_bins.
extern "C" void launch(const int* values, int* counts, int64_t n, int64_t bins) {
  const int64_t needed = (n + block_size - 1) / block_size;
  const int64_t blocks = needed < most_blocks ? needed : most_blocks;
  histogram<<<blocks, block_size>>>(values, counts, n, bins);
}
