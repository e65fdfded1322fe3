// Tiled product of two strided matrices. Each thread computes one element.
#include <cstdint>

constexpr int tile_size = 16;

__global__ void matmul(const float* a, const float* b, float* c, int64_t m, int64_t n, int64_t k,
                       int64_t a_row, int64_t a_col, int64_t b_row, int64_t b_col) {
  __shared__ float a_tile[tile_size][tile_size];
  __shared__ float b_tile[tile_size][tile_size];
  const int tx = threadIdx.x;
  const int ty = threadIdx.y;
  const int64_t row = static_cast<int64_t>(blockIdx.y) * tile_size + ty;
  const int64_t col = static_cast<int64_t>(blockIdx.x) * tile_size + tx;

  float sum = 0.0f;
  for (int64_t start = 0; start < k; start += tile_size) {
    const int64_t ka = start + tx;
    const int64_t kb = start + ty;
    a_tile[ty][tx] = row < m && ka < k ? a[row * a_row + ka * a_col] : 0.0f;
    b_tile[ty][tx] = kb < k && col < n ? b[kb * b_row + col * b_col] : 0.0f;
    __syncthreads();
    for (int i = 0; i < tile_size; ++i) {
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
  const dim3 grid((n + tile_size - 1) / tile_size, (m + tile_size - 1) / tile_size);
  matmul<<<grid, dim3(tile_size, tile_size)>>>(a, b, c, m, n, k, a_row, a_col, b_row, b_col);
}
