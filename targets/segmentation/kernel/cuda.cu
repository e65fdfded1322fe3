// One launch. Each block takes a range of tiles, so that it seldom turns to another matrix.
#include <algorithm>

#include "targets/segmentation/kernel/read.cuh"
#include "targets/segmentation/kernel/staged.cuh"

namespace sf::kernel::counting {

/// A tile of scores, if the kernel stages any, and then the histogram.
extern __shared__ Chunk block_memory[];

namespace {

constexpr int resident_blocks = 4;
/// The pixels of one thread.
constexpr int quad = 4;

template <class Index>
struct Tiling {
  Index tiles;
  Index tiles_per_block;
  Index tiles_per_matrix;
  /// Quads, or else staged tiles.
  Index pieces_per_row;
  /// The lanes that share a staged pixel.
  int team;
  /// In words of `block_memory`; negative to count in the output.
  int histogram_offset;

  __device__ uint32_t* histogram() const {
    return histogram_offset < 0 ? nullptr
                                : reinterpret_cast<uint32_t*>(block_memory) + histogram_offset;
  }
  __device__ Index begin() const { return blockIdx.x * tiles_per_block; }
  __device__ Index end() const { return std::min<Index>(begin() + tiles_per_block, tiles); }
};

/// Matrices of so few pixels that a block for each would be mostly idle. A thread takes a pixel.
template <class Index>
__global__ void __launch_bounds__(block_threads) count_small(const ConfusionJob job) {
  const auto length = static_cast<Index>(job.row_length);
  const auto rows = static_cast<Index>(job.rows_per_matrix);
  const Index pixels = static_cast<Index>(job.matrices) * rows * length;
  for (Index pixel = (blockIdx.x * block_threads) + threadIdx.x; pixel < pixels;
       pixel += gridDim.x * block_threads) {
    const auto offsets = job.offsets_of<Index>(pixel / length, pixel % length);
    const int32_t cell =
        cell_of(read_labels<1, false>(job.target, offsets.target, 1).at[0],
                read_labels<1, true>(job.pred, offsets.pred, 1).at[0], job.pred.labels);
    if (cell == job.cells + ignored_cell) continue;
    atomicAdd(reinterpret_cast<unsigned long long*>(count_of(job, pixel / length / rows, cell)),
              1ULL);
  }
}

/// Any strides. Loads are coalesced and vectorised where pixels are adjacent.
template <class Index>
__global__ void __launch_bounds__(block_threads, resident_blocks)
    count_quads(const ConfusionJob job, const Tiling<Index> tiling) {
  Histogram histogram(job, tiling.histogram());
  const auto rows = static_cast<Index>(job.rows_per_matrix);
  for (Index tile = tiling.begin(); tile < tiling.end(); ++tile) {
    const Index matrix = tile / tiling.tiles_per_matrix;
    histogram.turn_to(matrix);
    const Index piece = ((tile % tiling.tiles_per_matrix) * block_threads) + threadIdx.x;
    const Index row = piece / tiling.pieces_per_row;
    const Index column = (piece % tiling.pieces_per_row) * quad;
    const int count = row < rows ? std::min<Index>(job.row_length - column, +quad) : 0;
    Labels<quad> guesses{};
    Labels<quad> truths{};
    if (count > 0) {
      const auto offsets = job.offsets_of<Index>((matrix * rows) + row, column);
      guesses = read_labels<quad, true>(job.pred, offsets.pred, count);
      truths = read_labels<quad, false>(job.target, offsets.target, count);
    }
#pragma unroll
    for (int slot = 0; slot < quad; ++slot) {
      histogram.add(cell_of(slot < count ? truths.at[slot] : ignored_label, guesses.at[slot],
                            job.pred.labels));
    }
  }
  histogram.flush();
}

/// Dense scores with their classes adjacent. A thread that read its own pixel's would not coalesce
/// with the next, so a tile passes through shared memory.
template <class Index>
__global__ void __launch_bounds__(block_threads, resident_blocks)
    count_staged(const ConfusionJob job, const Tiling<Index> tiling) {
  Histogram histogram(job, tiling.histogram());
  const int32_t classes = job.pred.labels;
  const int words = static_cast<int>(size_of(job.pred.type)) / 2;
  const int tile_pixels = block_threads / tiling.team;
  const int pixel = static_cast<int>(threadIdx.x) / tiling.team;
  for (Index tile = tiling.begin(); tile < tiling.end(); ++tile) {
    histogram.turn_to(tile / tiling.tiles_per_matrix);
    const Index column = (tile % tiling.pieces_per_row) * tile_pixels;
    const int count = std::min<Index>(job.row_length - column, tile_pixels);
    const auto offsets = job.offsets_of<Index>(tile / tiling.pieces_per_row, column);
    stage(static_cast<const uint16_t*>(job.pred.data) + (offsets.pred * words),
          count * classes * words, block_memory);
    int32_t truth = ignored_label;
    if (pixel < count && threadIdx.x % tiling.team == 0) {
      const int64_t offset = offsets.target + (pixel * job.target.pixel_stride);
      truth = read_labels<1, false>(job.target, offset, 1).at[0];
    }
    __syncthreads();
    // Spare lanes repeat the last pixel, and are not counted.
    const int32_t guess =
        argmax_of_staged(job.pred, block_memory, std::min(pixel, count - 1), tiling.team);
    histogram.add(cell_of(truth, guess, classes));
    __syncthreads();
  }
  histogram.flush();
}

/// The lanes for each pixel with which a tile fits; 0 if the scores should not be staged.
int team_for(const ConfusionJob& job) {
  const MaskSource& pred = job.pred;
  if (pred.rule != MaskSource::Rule::argmax || pred.class_stride != 1 || pred.labels == 1 ||
      pred.pixel_stride != pred.labels ||
      (job.rows_per_matrix > 1 && job.row_length < warp_threads)) {
    return 0;
  }
  int team = 1;
  while (block_threads / team * pred.labels * size_of(pred.type) > stage_bytes) {
    if (team == warp_threads) return 0;
    team *= 2;
  }
  return team;
}

template <class Index>
void enqueue(const ConfusionJob& job, const Queue& queue) {
  if (job.matrices > 1 && job.pixels_per_matrix() < block_threads / 2) {
    const int64_t blocks =
        divide_up<int64_t>(job.matrices * job.pixels_per_matrix(), block_threads);
    return launch(queue, {blocks_for(blocks, resident_blocks), block_threads}, count_small<Index>,
                  job);
  }
  const int team = team_for(job);
  const int64_t piece = team == 0 ? quad : block_threads / team;
  const int64_t pieces_per_row = divide_up(job.row_length, piece);
  const int64_t tiles_per_matrix =
      divide_up<int64_t>(job.rows_per_matrix * pieces_per_row, team == 0 ? block_threads : 1);
  const int64_t tiles = job.matrices * tiles_per_matrix;
  // The limit keeps a block's counts within 32 bits.
  const int64_t tiles_per_block =
      std::min<int64_t>(divide_up<int64_t>(tiles, blocks_for(tiles, resident_blocks)), 1 << 21);

  const size_t staged = team == 0 ? 0 : piece * job.pred.labels * size_of(job.pred.type);
  const size_t histogram = (job.cells + ignored_cell) * sizeof(uint32_t);
  // With fewer pixels than cells, clearing and flushing would cost more than they save.
  const bool is_shared =
      staged + histogram <= shared_memory_limit && job.cells <= job.pixels_per_matrix();
  const Tiling<Index> tiling{.tiles = static_cast<Index>(tiles),
                             .tiles_per_block = static_cast<Index>(tiles_per_block),
                             .tiles_per_matrix = static_cast<Index>(tiles_per_matrix),
                             .pieces_per_row = static_cast<Index>(pieces_per_row),
                             .team = team,
                             .histogram_offset = is_shared ? static_cast<int>(staged / 4) : -1};
  const Grid grid{static_cast<unsigned>(divide_up(tiles, tiles_per_block)), block_threads,
                  staged + (is_shared ? histogram : 0)};
  launch(queue, grid, team == 0 ? count_quads<Index> : count_staged<Index>, job, tiling);
}

}  // namespace
}  // namespace sf::kernel::counting

namespace sf::kernel {

void add_confusion_on_cuda(const ConfusionJob& job, const Queue& queue) {
  with_index(queue, job.matrices * job.pixels_per_matrix(),
             [&](auto index) { counting::enqueue<decltype(index)>(job, queue); });
}

}  // namespace sf::kernel
