// An extension as people write them, with torch's CUDA headers and CUB.
#include <ATen/cuda/CUDAContext.h>
#include <ATen/ops/empty.h>
#include <c10/cuda/CUDAGuard.h>
#include <cub/block/block_reduce.cuh>
#include <torch/library.h>

namespace {

enum Mistake : uint8_t { none, one_too_many, default_stream, narrow_index, output_too_far };

__global__ void row_sums_kernel(const float* x, float* sums, int columns, int64_t mistake) {
  using Reduce = cub::BlockReduce<float, 128>;
  __shared__ Reduce::TempStorage storage;
  const int64_t first =
      mistake == narrow_index ? blockIdx.x * columns : int64_t{blockIdx.x} * columns;
  const int end = columns + (mistake == one_too_many ? 1 : 0);
  float sum = 0;
  for (int column = static_cast<int>(threadIdx.x); column < end; column += 128)
    sum += x[first + column];
  sum = Reduce(storage).Sum(sum);
  if (threadIdx.x == 0) sums[blockIdx.x + (mistake == output_too_far ? 1 : 0)] = sum;
}

at::Tensor row_sums(const at::Tensor& x, int64_t mistake) {
  TORCH_CHECK(x.is_cuda() && x.is_contiguous(), "x must be a contiguous CUDA tensor");
  const c10::cuda::CUDAGuard guard(x.device());
  const at::Tensor sums = at::empty({x.size(0)}, x.options());
  cudaStream_t stream =
      mistake == default_stream ? nullptr : at::cuda::getCurrentCUDAStream().stream();
  row_sums_kernel<<<x.size(0), 128, 0, stream>>>(x.const_data_ptr<float>(), sums.data_ptr<float>(),
                                                 static_cast<int>(x.size(1)), mistake);
  C10_CUDA_KERNEL_LAUNCH_CHECK();
  return sums;
}

}  // namespace

TORCH_LIBRARY(example, library) { library.def("row_sums", row_sums); }
