// Five-tap filter along each row, padded with zeros. A block stages its span and a halo.
#include <cstdint>

constexpr int block_size = 128;
constexpr int halo_radius = 2;

__global__ void conv1d(const float* x, const float* taps, float* y, int64_t length) {
  __shared__ float tile[block_size + 2 * halo_radius];
  const int tid = threadIdx.x;
  const int64_t row_start = blockIdx.x * length;
  const float* in = x + row_start;
  float* out = y + row_start;
  const int64_t i = static_cast<int64_t>(blockIdx.y) * block_size + tid;

  tile[halo_radius + tid] = i < length ? in[i] : 0.0f;
  if (tid < halo_radius) {
    const int64_t left = i - halo_radius;
    const int64_t right = i + block_size;
    tile[tid] = left >= 0 ? in[left] : 0.0f;
    tile[halo_radius + block_size + tid] = right < length ? in[right] : 0.0f;
  }
  __syncthreads();
  if (i < length) {
    float sum = 0.0f;
    for (int t = 0; t <= 2 * halo_radius; ++t) {
      sum += taps[t] * tile[tid + t];
    }
    out[i] = sum;
  }
}

extern "C" void launch(const float* x, const float* taps, float* y, int64_t rows, int64_t length) {
  const dim3 grid(rows, (length + block_size - 1) / block_size);
  conv1d<<<grid, block_size>>>(x, taps, y, length);
}
