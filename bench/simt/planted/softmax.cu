// Softmax of each row of a strided matrix. One block handles one row.
#include <cmath>
#include <cstdint>

constexpr int block_size = 128;

__global__ void softmax_rows(const float* x, float* y, int64_t cols, int64_t row_stride,
                             int64_t col_stride) {
  __shared__ float partial[block_size];
  const int tid = threadIdx.x;
  const float* in = x + blockIdx.x * row_stride;
  float* out = y + blockIdx.x * cols;

  float top = -INFINITY;
  for (int64_t c = tid; c < cols; c += block_size) {
    top = fmaxf(top, in[c * col_stride]);
  }
  partial[tid] = top;
  __syncthreads();
  for (int half = block_size / 2; half > 0; half /= 2) {
    if (tid < half) {
      partial[tid] = fmaxf(partial[tid], partial[tid + half]);
    }
    __syncthreads();
  }
  top = partial[0];
  __syncthreads();  // The sums reuse the buffer.

  float sum = 0.0f;
  for (int64_t c = tid; c < cols; c += block_size) {
    sum += expf(in[c * col_stride] - top);
  }
  partial[tid] = sum;
  __syncthreads();
  for (int half = block_size / 2; half > 0; half /= 2) {
    if (tid < half) {
      partial[tid] += partial[tid + half];
    }
    __syncthreads();
  }
  sum = partial[0];

  for (int64_t c = tid; c < cols; c += block_size) {
    out[c] = expf(in[c * col_stride] - top) / sum;
  }
}

extern "C" void launch(const float* x, float* y, int64_t rows, int64_t cols, int64_t row_stride,
                       int64_t col_stride) {
  softmax_rows<<<rows, block_size>>>(x, y, cols, row_stride, col_stride);
}
