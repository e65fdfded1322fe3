// Adds a histogram of `values` to `counts`. Each block counts in shared memory to cut contention.
#include <cstdint>

constexpr int kThreads = 128;
constexpr int kMaxBins = 512;
constexpr int64_t kMaxBlocks = 4;

__global__ void histogram(const int* values, int* counts, int64_t n, int64_t bins) {
  __shared__ int local[kMaxBins];
  const int tid = threadIdx.x;

  for (int slot = tid; slot < bins; slot += kThreads) {
    local[slot] = 0;
  }
  __syncthreads();
  const int64_t step = static_cast<int64_t>(gridDim.x) * kThreads;
  for (int64_t i = blockIdx.x * kThreads + tid; i < n; i += step) {
    atomicAdd(&local[values[i]], 1);
  }
  __syncthreads();
  for (int bin = tid; bin < bins; bin += kThreads) {
    atomicAdd(&counts[bin], local[bin]);
  }
}

// `bins` must not exceed kMaxBins.
extern "C" void launch(const int* values, int* counts, int64_t n, int64_t bins) {
  const int64_t needed = (n + kThreads - 1) / kThreads;
  const int64_t blocks = needed < kMaxBlocks ? needed : kMaxBlocks;
  histogram<<<blocks, kThreads>>>(values, counts, n, bins);
}
