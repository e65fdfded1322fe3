// Transpose of a strided matrix. A shared tile keeps both the loads and the stores coalesced.
#include <cstdint>

constexpr int tile_size = 32;
constexpr int rows_per_pass = 8;

__global__ void transpose(const float* x, float* y, int64_t rows, int64_t cols, int64_t row_stride,
                          int64_t col_stride) {
  // The extra column avoids bank conflicts.
  __shared__ float tile[tile_size][tile_size + 1];
  const int64_t first_row = static_cast<int64_t>(blockIdx.y) * tile_size;
  const int64_t first_col = static_cast<int64_t>(blockIdx.x) * tile_size;

  for (int j = threadIdx.y; j < tile_size; j += rows_per_pass) {
    const int64_t row = first_row + j;
    const int64_t col = first_col + threadIdx.x;
    if (row < rows && col < cols) {
      tile[j][threadIdx.x] = x[row * row_stride + col * col_stride];
    }
  }
  __syncthreads();
  for (int j = threadIdx.y; j < tile_size; j += rows_per_pass) {
    const int64_t out_row = first_col + j;
    const int64_t out_col = first_row + threadIdx.x;
    if (out_row < cols && out_col < rows) {
      const int64_t target = out_row * rows + out_col;
      y[target] = tile[threadIdx.x][j];
    }
  }
}

extern "C" void launch(const float* x, float* y, int64_t rows, int64_t cols, int64_t row_stride,
                       int64_t col_stride) {
  const dim3 grid((cols + tile_size - 1) / tile_size, (rows + tile_size - 1) / tile_size);
  transpose<<<grid, dim3(tile_size, rows_per_pass)>>>(x, y, rows, cols, row_stride, col_stride);
}
