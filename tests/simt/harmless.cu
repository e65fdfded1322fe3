// Races and undefined values that can change no output, and other code that only looks wrong.
#include "tests/simt/rows.cuh"

namespace sf::test {
namespace {

__global__ void return_before_barrier(const float* in, float* out, int length) {
  __shared__ float tile[64];
  const int i = thread_in_grid();
  if (i >= length) return;
  tile[threadIdx.x] = in[i];
  __syncthreads();
  const int last = min(63, length - 1 - (i / 64 * 64));
  out[(i / 64 * 64) + last - threadIdx.x] = tile[last - threadIdx.x];
}

/// Every thread reads its neighbour's element as that is being written, and keeps it only in a case
/// that never comes.
__global__ void racing_read_thrown_away(const float* in, float* out, int length) {
  __shared__ float tile[64];
  const int i = thread_in_grid();
  const float own = i < length ? in[i] : 0;
  tile[threadIdx.x] = own;
  const float other = tile[63 - threadIdx.x];
  if (i < length) out[i] = fminf(fmaxf(other, own), own);
}

__global__ void write_that_changes_nothing(const float* in, float* out, int length) {
  __shared__ float scale;
  if (threadIdx.x == 0) scale = 1;
  __syncthreads();
  if (thread_in_grid() < length) out[thread_in_grid()] = in[thread_in_grid()] * scale;
  if (threadIdx.x == 40) scale = static_cast<float>(length > 0);
}

__global__ void flag_tested_then_set(const float* in, float* out, int length, int* seen) {
  if (thread_in_grid() >= length) return;
  if (*seen == 0) *seen = 1;
  out[thread_in_grid()] = in[thread_in_grid()];
}

void with_flag(const float* in, float* out, int length) {
  const DeviceArray seen(Array(i32, {}));
  flag_tested_then_set<<<blocks_for(length, 64), 64>>>(in, out, length, seen.data<int>());
}

__global__ void tested_before_atomic(const float* in, float* out, int length, int* most) {
  const int i = thread_in_grid();
  if (i >= length) return;
  if (static_cast<int>(in[i]) > *most) atomicMax(most, static_cast<int>(in[i]));
  out[i] = in[i];
}

void with_maximum(const float* in, float* out, int length) {
  const DeviceArray most(Array(i32, {}));
  tested_before_atomic<<<blocks_for(length, 64), 64>>>(in, out, length, most.data<int>());
}

__global__ void shuffle_from_returned_lane(const float* in, float* total, int length) {
  const int i = thread_in_grid();
  if (i >= length) return;
  float sum = in[i];
  for (int offset = 1; offset < 32; offset *= 2) {
    const float other = __shfl_down_sync(~0U, sum, offset);
    if (i + offset < length && (i % 32) + offset < 32) sum += other;
  }
  if (i % 32 == 0) atomicAdd(total, sum);
}

/// The threads beyond the row all write to a spare element, and a vector load takes in unwritten
/// ones.
__global__ void spare_and_unwritten_elements(const float* in, float* total, int length) {
  __shared__ alignas(16) float tile[68];
  const int count = min(64, length - (thread_in_grid() / 64 * 64));
  const int own = static_cast<int>(threadIdx.x);
  tile[own < count ? own : 64] = own < count ? in[thread_in_grid()] : static_cast<float>(own);
  __syncthreads();
  if (4 * own >= count) return;
  const float4 four = reinterpret_cast<const float4*>(tile)[own];
  const int left = count - (4 * own);
  atomicAdd(total,
            four.x + (left > 1 ? four.y : 0) + (left > 2 ? four.z : 0) + (left > 3 ? four.w : 0));
}

/// As torch adds 16-bit numbers: by a loop on the word around one, which here passes the end.
__global__ void count_in_a_short(const float* in, float* out, int length, unsigned* word) {
  if (thread_in_grid() >= length) return;
  for (unsigned seen = *word, assumed = ~seen; seen != assumed;) {
    assumed = seen;
    seen = atomicCAS(word, assumed, (assumed & 0xffff0000) | ((assumed + 1) & 0xffff));
  }
  out[thread_in_grid()] = in[thread_in_grid()];
}

void with_short(const float* in, float* out, int length) {
  const DeviceArray count(Array(i16, {}));
  count_in_a_short<<<blocks_for(length, 64), 64>>>(in, out, length, count.data<unsigned>());
}

__global__ void clamped_infinity(const float* in, float* out, int length) {
  const int i = thread_in_grid();
  if (i < length) out[i] = in[min(static_cast<int>(1 / (in[i] - in[i])), i)];
}

__global__ void suppressed_on_its_line(const float* in, float* out, int length) {
  const int i = thread_in_grid();
  const float value =
      *static_cast<const volatile float*>(in + i);  // shapefuzz: ignore[out-of-bounds]
  if (i < length) out[i] = value;
}

// clang-format off
__global__ void suppressed_in_kernel(const float* in, float* total, int length) {  // shapefuzz: ignore[warp-lockstep]
  // clang-format on
  __shared__ volatile float tile[32];
  tile[threadIdx.x] = thread_in_grid() < length ? in[thread_in_grid()] : 0;
  atomicAdd(total, tile[31 - threadIdx.x]);
}

SHAPEFUZZ_TARGET(
    "idioms/harmless",
    Contract{{copies("return_before_barrier", over_elements<return_before_barrier>),
              copies("racing_read_thrown_away", over_elements<racing_read_thrown_away>),
              copies("write_that_changes_nothing", over_elements<write_that_changes_nothing>),
              copies("flag_tested_then_set", with_flag),
              copies("tested_before_atomic", with_maximum),
              sums("shuffle_from_returned_lane", over_elements<shuffle_from_returned_lane>),
              sums("spare_and_unwritten_elements", over_elements<spare_and_unwritten_elements>),
              copies("word_around_a_short", with_short),
              copies("clamped_infinity", over_elements<clamped_infinity>),
              copies("suppressed_on_its_line", over_elements<suppressed_on_its_line>),
              sums("suppressed_in_kernel", over_elements<suppressed_in_kernel, 32>)}});

}  // namespace
}  // namespace sf::test
