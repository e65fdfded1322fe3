// Inclusive prefix sum of each row. One block scans a row in chunks and carries their total.
#include <cstdint>

constexpr int block_size = 128;

__global__ void scan_rows(const float* x, float* y, int64_t length) {
  __shared__ float buffer[block_size];
  const int tid = threadIdx.x;
  const float* in = x + blockIdx.x * length;
  float* out = y + blockIdx.x * length;

  float carry = 0.0f;
  for (int64_t start = 0; start < length; start += block_size) {
    const int64_t i = start + tid;
    buffer[tid] = i < length ? in[i] : 0.0f;
    __syncthreads();
    for (int step = 1; step < block_size; step *= 2) {
      const float left = tid >= step ? buffer[tid - step] : 0.0f;
      __syncthreads();  // The update is in place.
      buffer[tid] += left;
      __syncthreads();
    }
    if (i < length) {
      out[i] = carry + buffer[tid];
    }
    carry += buffer[block_size - 1];
    __syncthreads();  // The next chunk overwrites the total.
  }
}

extern "C" void launch(const float* x, float* y, int64_t rows, int64_t length) {
  scan_rows<<<rows, block_size>>>(x, y, length);
}
