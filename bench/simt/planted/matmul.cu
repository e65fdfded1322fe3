// Tiled product of two strided matrices. Each thread computes one element.
#include <cstdint>

constexpr int kTile = 16;

__global__ void matmul(const float* a, const float* b, float* c, int64_t m, int64_t n, int64_t k,
                       int64_t a_row, int64_t a_col, int64_t b_row, int64_t b_col) {
  __shared__ float a_tile[kTile][kTile];
  __shared__ float b_tile[kTile][kTile];
  const int tx = threadIdx.x;
  const int ty = threadIdx.y;
  const int64_t row = static_cast<int64_t>(blockIdx.y) * kTile + ty;
  const int64_t col = static_cast<int64_t>(blockIdx.x) * kTile + tx;

  float sum = 0.0f;
  for (int64_t start = 0; start < k; start += kTile) {
    const int64_t ka = start + tx;
    const int64_t kb = start + ty;
    a_tile[ty][tx] = row < m && ka < k ? a[row * a_row + ka * a_col] : 0.0f;
    b_tile[ty][tx] = kb < k && col < n ? b[kb * b_row + col * b_col] : 0.0f;
    __syncthreads();
    for (int i = 0; i < kTile; ++i) {
      sum += a_tile[ty][i] * b_tile[i][tx];
    }
    __syncthreads();  // The next step overwrites the tiles.
  }
  if (row < m && col < n) {
    c[row * n + col] = sum;
  }
}

extern "C" void launch(const float* a, const float* b, float* c, int64_t m, int64_t n, int64_t k,
                       int64_t a_row, int64_t a_col, int64_t b_row, int64_t b_col) {
  const dim3 grid((n + kTile - 1) / kTile, (m + kTile - 1) / kTile);
  matmul<<<grid, dim3(kTile, kTile)>>>(a, b, c, m, n, k, a_row, a_col, b_row, b_col);
}
