// A tile of scores in shared memory: copying it there, and the argmax of its pixels.
#pragma once

#include "targets/segmentation/kernel/read.cuh"

namespace sf::kernel::counting {

using Chunk = Bundle<uint32_t, 4>;

/// The 16-byte loads with which one thread stages a tile.
constexpr int stage_depth = 6;
constexpr int64_t stage_bytes = int64_t{16} * stage_depth * block_threads;

/// Scores of every type are a whole number of 16-bit words.
__device__ inline void stage(const uint16_t* from, int words, Chunk* tile) {
  constexpr int width = sizeof(Chunk) / sizeof(uint16_t);
  const int chunks = is_aligned(from, sizeof(Chunk)) ? words / width : 0;
  Chunk held[stage_depth];
#pragma unroll
  for (int step = 0; step < stage_depth; ++step) {
    const int chunk = (step * block_threads) + static_cast<int>(threadIdx.x);
    if (chunk < chunks) held[step] = reinterpret_cast<const Chunk*>(from)[chunk];
  }
#pragma unroll
  for (int step = 0; step < stage_depth; ++step) {
    const int chunk = (step * block_threads) + static_cast<int>(threadIdx.x);
    if (chunk < chunks) tile[chunk] = held[step];
  }
  for (int index = (chunks * width) + threadIdx.x; index < words; index += block_threads) {
    reinterpret_cast<uint16_t*>(tile)[index] = from[index];
  }
}

/// The best score so far, of classes that come in any order.
template <class Real>
struct Leader {
  Real score = -INFINITY;
  int32_t label = INT32_MAX;

  __device__ void meet(Real rival, int32_t rival_label) {
    if (rival_label < label ? beats(score, rival) : !beats(rival, score)) return;
    score = rival;
    label = rival_label;
  }
};

/// Every lane of a team gets its pixel's class.
template <class Element>
__device__ int32_t argmax_as(const Chunk* tile, int pixel, int32_t classes, int team) {
  const Element* scores = reinterpret_cast<const Element*>(tile) + (pixel * classes);
  // With an even number of classes, pixels that began at the same one would share a bank.
  const int32_t start = classes % 2 == 0 ? pixel * team % classes : 0;
  Leader<Wide<Element>> leader;
  for (int32_t step = threadIdx.x % team; step < classes; step += team) {
    const int32_t label = start + step < classes ? start + step : start + step - classes;
    leader.meet(widen(scores[label]), label);
  }
  for (int distance = team / 2; distance > 0; distance /= 2) {
    leader.meet(__shfl_xor_sync(whole_warp, leader.score, distance),
                __shfl_xor_sync(whole_warp, leader.label, distance));
  }
  return leader.label;
}

__device__ inline int32_t argmax_of_staged(const MaskSource& pred, const Chunk* tile, int pixel,
                                           int team) {
  if (pred.type == Type::f16) return argmax_as<__half>(tile, pixel, pred.labels, team);
  if (pred.type == Type::bf16) return argmax_as<__nv_bfloat16>(tile, pixel, pred.labels, team);
  if (pred.type == Type::f32) return argmax_as<float>(tile, pixel, pred.labels, team);
  return argmax_as<double>(tile, pixel, pred.labels, team);
}

}  // namespace sf::kernel::counting
