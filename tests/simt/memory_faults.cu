// Kernels with one mistake each in their use of memory. faults_test.cpp has the smallest shapes.
#include <algorithm>
#include <cassert>

#include "tests/simt/rows.cuh"

namespace sf::test {
namespace {

__global__ void off_by_one(const float* in, float* out, int length) {
  const int i = thread_in_grid();
  if (i <= length) out[i] = in[min(i, length - 1)];
}

/// On a GPU this lands in whatever was allocated next.
__global__ void padded_pitch(const float* in, float* out, int length) {
  const int i = thread_in_grid();
  if (i < length) out[i] = in[(i / 48 * 1024) + (i % 48)];
}

__global__ void small_tile(const float* in, float* out, int length) {
  __shared__ float tile[40];
  const int i = thread_in_grid();
  if (i >= length) return;
  tile[threadIdx.x] = in[i];
  __syncwarp();
  out[i] = tile[threadIdx.x];
}

__global__ void through_dynamic_shared(const float* in, float* out, int length) {
  extern __shared__ float staged[];
  for (int i = thread_in_grid(); i < length; i += 64) staged[i] = in[i];
  __syncthreads();
  for (int i = thread_in_grid(); i < length; i += 64) out[i] = staged[i];
}

void elements_for_bytes(const float* in, float* out, int length) {
  through_dynamic_shared<<<1, 64, std::max(length, 64)>>>(in, out, length);
}

void whole_row_in_shared(const float* in, float* out, int length) {
  through_dynamic_shared<<<1, 64, length * sizeof(float)>>>(in, out, length);
}

__global__ void small_local_array(const float* in, float* out, int length) {
  float held[6];
  for (int i = 0; i < length; ++i) held[i] = in[i];
  for (int i = 0; i < length; ++i) out[i] = held[i];
}

/// Each half of the row starts with a float4, wherever that half starts.
__global__ void vector_at_any_offset(const float* in, float* out, int length) {
  const int half = length / 2;
  int i = threadIdx.x == 0 ? 0 : half;
  const int end = threadIdx.x == 0 ? half : length;
  for (; i + 4 <= end; i += 4) {
    *reinterpret_cast<float4*>(out + i) = *reinterpret_cast<const float4*>(in + i);
  }
  for (; i < end; ++i) out[i] = in[i];
}

struct alignas(16) Quad {
  float at[4];
};

__global__ void struct_at_any_offset(const float* in, float* out, int length) {
  for (int i = 0; i < length; ++i) out[i] = in[i];
  if (length < 4) return;
  const Quad last = *reinterpret_cast<const Quad*>(in + length - 4);
  for (int i = 0; i < 4; ++i) out[length - 4 + i] = last.at[i];
}

__global__ void copy(const float* in, float* out, int length) {
  const int i = thread_in_grid();
  if (i < length) out[i] = in[i];
}

__global__ void copy_through_table(const float* const* table, float* out, int length) {
  const int i = thread_in_grid();
  if (i < length) out[i] = table[0][i];
}

void host_pointer_in_table(const float* /*in*/, float* out, int length) {
  const Array on_host = Row{length}.array();
  const int64_t address = reinterpret_cast<int64_t>(on_host.data());
  const DeviceArray table(Array::from_integers(i64, {1}, {&address, 1}));
  copy_through_table<<<blocks_for(length, 64), 64>>>(table.data<const float*>(), out, length);
}

void freed_too_soon(const float* /*in*/, float* out, int length) {
  const float* freed = DeviceArray(Row{length}.array()).data<float>();
  over_elements<copy>(freed, out, length);
}

void read_on_the_host(const float* in, float* out, int length) {
  if (in[0] != 0) over_elements<copy>(in, out, length);
}

void copy_of_whole_words(const float* in, float* out, int length) {
  cudaMemcpy(out, in, (length + (length / 8)) * sizeof(float), cudaMemcpyDeviceToDevice);
}

/// The threads beyond the row leave their element of the tile as it was.
__global__ void tile_with_holes(const float* in, float* total, int length) {
  __shared__ float tile[2];
  const int i = thread_in_grid();
  if (i < length || i == 1) tile[threadIdx.x] = i < length ? in[i] : 0;
  __syncthreads();
  if (threadIdx.x == 0) atomicAdd(total, tile[0] + tile[1]);
}

__global__ void accumulator_not_cleared(const float* in, float* total, int length) {
  __shared__ float partial;
  if (thread_in_grid() == 0) partial = 0;
  __syncthreads();
  if (thread_in_grid() < length) atomicAdd(&partial, in[thread_in_grid()]);
  __syncthreads();
  if (threadIdx.x == 0) atomicAdd(total, partial);
}

__global__ void asserts_a_short_row(const float* in, float* out, int length) {
  assert(length < 20);
  if (thread_in_grid() < length) out[thread_in_grid()] = in[thread_in_grid()];
}

__global__ void only_on_ampere(const float* in, float* out, int length) {
#if __CUDA_ARCH__ >= 800
  if (length > 11) out[length] = 0;
#endif
  if (thread_in_grid() < length) out[thread_in_grid()] = in[thread_in_grid()];
}

template <auto kernel, int threads>
void in_one_block(const float* in, float* out, int length) {
  kernel<<<1, threads>>>(in, out, length);
}

SHAPEFUZZ_TARGET("faults/memory",
                 Contract{{copies("off_by_one", over_elements<off_by_one>),
                           copies("padded_pitch", over_elements<padded_pitch>),
                           copies("only_on_ampere", over_elements<only_on_ampere>),
                           copies("small_tile", over_elements<small_tile>),
                           copies("elements_for_bytes", elements_for_bytes),
                           copies("whole_row_in_shared", whole_row_in_shared, draw_row<1, 100000>),
                           copies("small_local_array", in_one_block<small_local_array, 1>),
                           copies("vector_at_any_offset", in_one_block<vector_at_any_offset, 2>),
                           copies("struct_at_any_offset", in_one_block<struct_at_any_offset, 1>),
                           copies("host_pointer_in_table", host_pointer_in_table),
                           copies("freed_too_soon", freed_too_soon),
                           copies("read_on_the_host", read_on_the_host),
                           copies("copy_of_whole_words", copy_of_whole_words),
                           sums("tile_with_holes", over_elements<tile_with_holes, 2>),
                           sums("accumulator_not_cleared", over_elements<accumulator_not_cleared>),
                           copies("asserts_a_short_row", over_elements<asserts_a_short_row>)}});

}  // namespace
}  // namespace sf::test
