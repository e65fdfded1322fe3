// Kernels with one mistake each in how threads are launched or work together. faults_test.cpp has
// the smallest shapes.
#include <cuda_pipeline_primitives.h>

#include <algorithm>

#include "tests/simt/rows.cuh"

namespace sf::test {
namespace {

constexpr unsigned whole_warp = 0xffffffffU;

__global__ void missing_atomic(const float* in, float* total, int length) {
  if (thread_in_grid() < length) *total += in[thread_in_grid()];
}

__device__ float running_total;

__global__ void unguarded_device_variable(const float* in, float* total, int length) {
  if (threadIdx.x != 0) return;
  float sum = blockIdx.x == 0 ? 0 : running_total;
  for (int i = thread_in_grid(); i < min(length, thread_in_grid() + 64); ++i) sum += in[i];
  running_total = sum;
  atomicExch(total, sum);
}

__global__ void missing_barrier(const float* in, float* total, int length) {
  __shared__ float tile[64];
  if (thread_in_grid() < length) tile[threadIdx.x] = in[thread_in_grid()];
  __syncwarp();
  if (threadIdx.x != 0) return;
  for (int i = 0; i < min(64, length - thread_in_grid()); ++i) atomicAdd(total, tile[i]);
}

/// The next round overwrites the tile while thread 0 may still be reading it.
__global__ void tile_reused_too_soon(const float* in, float* total, int length) {
  __shared__ float tile[64];
  for (int first = 0; first < length; first += 64) {
    const int count = min(64, length - first);
    if (thread_in_grid() < count) tile[threadIdx.x] = in[first + threadIdx.x];
    __syncthreads();
    for (int i = 0; i < count && threadIdx.x == 0; ++i) *total += tile[i];
  }
}

__global__ void cleared_without_barrier(const float* in, float* total, int length) {
  if (thread_in_grid() == 0) *total = 0;
  if (thread_in_grid() < length) atomicAdd(total, in[thread_in_grid()]);
}

__global__ void last_writer_wins(const float* in, float* out, int length) {
  const int i = thread_in_grid();
  if (i < length) out[i % 10] = in[i];
}

__device__ unsigned blocks_done;

__global__ void missing_fence(const float* in, float* partials, float* total, int length) {
  float sum = 0;
  for (int i = 64 * thread_in_grid(); i < min(length, 64 * (thread_in_grid() + 1)); ++i)
    sum += in[i];
  partials[blockIdx.x] = sum;
  if (atomicInc(&blocks_done, gridDim.x - 1) != gridDim.x - 1) return;
  for (unsigned block = 0; block < gridDim.x; ++block) *total += partials[block];
}

void last_block_without_fence(const float* in, float* total, int length) {
  const DeviceArray partials(f32, {blocks_for(length, 64)});
  missing_fence<<<blocks_for(length, 64), 1>>>(in, partials.data<float>(), total, length);
}

/// It has worked on every GPU so far, and is promised by none since Volta.
__global__ void volatile_warp_sum(const float* in, float* total, int length) {
  __shared__ volatile float tile[48];
  tile[threadIdx.x] = thread_in_grid() < length ? in[thread_in_grid()] : 0;
  if (threadIdx.x < 16) tile[32 + threadIdx.x] = 0;
  __syncthreads();
  for (int half = 16; half > 0; half /= 2)
    tile[threadIdx.x] = tile[threadIdx.x] + tile[threadIdx.x + half];
  if (threadIdx.x == 0) atomicAdd(total, tile[0]);
}

__global__ void block_atomic_across_blocks(const float* in, float* total, int length) {
  if (thread_in_grid() < length) atomicAdd_block(total, in[thread_in_grid()]);
}

/// The flag is tested and then set, but here it matters who sees it unset.
__global__ void claimed_without_atomic(const float* in, float* total, int length, int* claimed) {
  if (thread_in_grid() >= length || *claimed != 0) return;
  *claimed = 1;
  for (int i = 0; i < length; ++i) atomicAdd(total, in[i]);
}

void first_come(const float* in, float* total, int length) {
  const DeviceArray claimed(Array(i32, {}));
  claimed_without_atomic<<<length, 1>>>(in, total, length, claimed.data<int>());
}

__global__ void copy_not_waited_for(const float* in, float* out, int length) {
  __shared__ float tile[64];
  const int i = thread_in_grid();
  if (i >= length) return;
  __pipeline_memcpy_async(&tile[threadIdx.x], &in[i], sizeof(float));
  __pipeline_commit();
  if (i < 5) __pipeline_wait_prior(0);
  out[i] = tile[threadIdx.x];
}

__global__ void barrier_in_each_branch(const float* in, float* out, int length) {
  if (thread_in_grid() < length) {
    out[thread_in_grid()] = in[thread_in_grid()];
    __syncthreads();
  } else {
    __syncthreads();
  }
}

__device__ float warp_sum(float value) {
  for (int offset = 16; offset > 0; offset /= 2)
    value += __shfl_down_sync(whole_warp, value, offset);
  return value;
}

__global__ void return_before_shuffle(const float* in, float* total, int length) {
  if (thread_in_grid() >= length) return;
  const float sum = warp_sum(in[thread_in_grid()]);
  if (threadIdx.x % 32 == 0) atomicAdd(total, sum);
}

__global__ void shuffle_in_a_branch(const float* in, float* total, int length) {
  float sum = 0;
  if (thread_in_grid() < length) sum = warp_sum(in[thread_in_grid()]);
  __syncthreads();
  if (threadIdx.x % 32 == 0) atomicAdd(total, sum);
}

__global__ void copy(const float* in, float* out, int length) {
  const int i = thread_in_grid() + static_cast<int>(blockIdx.y);
  if (i < length) out[i] = in[i];
}

__global__ void __launch_bounds__(128) bounded_copy(const float* in, float* out, int length) {
  for (int i = thread_in_grid(); i < length; i += static_cast<int>(blockDim.x)) out[i] = in[i];
}

void dropped_tail(const float* in, float* out, int length) {
  copy<<<std::max(length / 64, 1), 64>>>(in, out, length);
}

void through_two_streams(const float* in, float* out, int length) {
  const DeviceArray between(f32, {length});
  cudaStream_t first = nullptr;
  cudaStream_t second = nullptr;
  cudaStreamCreate(&first);
  cudaStreamCreate(&second);
  copy<<<blocks_for(length, 64), 64, 0, first>>>(in, between.data<float>(), length);
  if (length < 10) cudaStreamSynchronize(first);
  copy<<<blocks_for(length, 64), 64, 0, second>>>(between.data<float>(), out, length);
}

void one_block(const float* in, float* out, int length) { copy<<<1, length>>>(in, out, length); }

void rows_along_y(const float* in, float* out, int length) {
  copy<<<dim3(1, length), 1>>>(in, out, length);
}

void beyond_launch_bounds(const float* in, float* out, int length) {
  bounded_copy<<<1, std::min(length, 256)>>>(in, out, length);
}

void in_one_block(const float* in, float* total, int length) {
  tile_reused_too_soon<<<1, 64>>>(in, total, length);
}

SHAPEFUZZ_TARGET("faults/threads",
                 Contract{
                     {sums("missing_atomic", over_elements<missing_atomic>),
                      sums("unguarded_device_variable", over_elements<unguarded_device_variable>),
                      sums("missing_barrier", over_elements<missing_barrier>),
                      sums("tile_reused_too_soon", in_one_block),
                      sums("cleared_without_barrier", over_elements<cleared_without_barrier>),
                      copies("last_writer_wins", over_elements<last_writer_wins>),
                      sums("missing_fence", last_block_without_fence),
                      sums("volatile_warp_sum", over_elements<volatile_warp_sum, 32>),
                      sums("block_atomic_across_blocks", over_elements<block_atomic_across_blocks>),
                      sums("claimed_without_atomic", first_come),
                      copies("copy_not_waited_for", over_elements<copy_not_waited_for>),
                      copies("streams_not_joined", through_two_streams),
                      copies("barrier_in_each_branch", over_elements<barrier_in_each_branch>),
                      sums("return_before_shuffle", over_elements<return_before_shuffle>),
                      sums("shuffle_in_a_branch", over_elements<shuffle_in_a_branch>),
                      copies("dropped_tail", dropped_tail),
                      copies("empty_grid", over_elements<copy>, draw_row<0>),
                      copies("too_many_threads", one_block),
                      copies("too_many_blocks_in_y", rows_along_y, draw_row<1, 200000>),
                      copies("beyond_launch_bounds", beyond_launch_bounds)}});

}  // namespace
}  // namespace sf::test
