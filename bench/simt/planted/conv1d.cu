// Five-tap filter along each row, padded with zeros. A block stages its span and a halo.
#include <cstdint>

constexpr int kThreads = 128;
constexpr int kRadius = 2;

__global__ void conv1d(const float* x, const float* taps, float* y, int64_t length) {
  __shared__ float tile[kThreads + 2 * kRadius];
  const int tid = threadIdx.x;
  const int64_t row_start = blockIdx.x * length;
  const float* in = x + row_start;
  float* out = y + row_start;
  const int64_t i = static_cast<int64_t>(blockIdx.y) * kThreads + tid;

  tile[kRadius + tid] = i < length ? in[i] : 0.0f;
  if (tid < kRadius) {
    const int64_t left = i - kRadius;
    const int64_t right = i + kThreads;
    tile[tid] = left >= 0 ? in[left] : 0.0f;
    tile[kRadius + kThreads + tid] = right < length ? in[right] : 0.0f;
  }
  __syncthreads();
  if (i < length) {
    float sum = 0.0f;
    for (int t = 0; t <= 2 * kRadius; ++t) {
      sum += taps[t] * tile[tid + t];
    }
    out[i] = sum;
  }
}

extern "C" void launch(const float* x, const float* taps, float* y, int64_t rows, int64_t length) {
  const dim3 grid(rows, (length + kThreads - 1) / kThreads);
  conv1d<<<grid, kThreads>>>(x, taps, y, length);
}
