// One launch. A block solves a tile of rows, with a thread for each fork or branch of each row.
// The tile goes through shared memory if it fits there, so that global access is coalesced.
#include <algorithm>
#include <array>
#include <bit>
#include <limits>
#include <vector>

#include "targets/kernel/launch.cuh"
#include "targets/kinematics/kernel/tile.cuh"

namespace sf::kernel {
namespace {

template <class T>
using Lanes = T;

// clang-format off
#include "targets/kinematics/kernel/algebra.inc"
#include "targets/kinematics/kernel/rotations.inc"
#include "targets/kinematics/kernel/branches.inc"
// clang-format on

struct Plan {
  SkeletonTables skeleton;
  const int32_t* forks;
  const int32_t* generation_ends;
  int32_t branch_count;
  int32_t fork_count;
  int32_t generation_count;
  int64_t rows;
  /// A power of two, up to a warp's threads.
  int tile_rows;
  /// Between rows in shared memory. Odd, so that the rows of one joint lie in different banks.
  int pitch;

  /// Neighbouring threads take the same branch of neighbouring rows, and so the same path.
  __device__ int own_row() const { return threadIdx.x % tile_rows; }
  __device__ int own_piece() const { return threadIdx.x / tile_rows; }
  __device__ int piece_step() const { return tile_threads / tile_rows; }
};

/// Threads that have no row only keep the barriers.
template <class Rows>
__device__ void solve_row(const Plan& plan, bool has_row, const FkArrays<Rows>& arrays) {
  int32_t begin = 0;
  for (int32_t generation = 0; generation < plan.generation_count; ++generation) {
    const int32_t end = plan.generation_ends[generation];
    for (int32_t index = begin + plan.own_piece(); has_row && index < end;
         index += plan.piece_step()) {
      pose_branch(plan.skeleton, plan.skeleton.branches[index], arrays);
    }
    begin = end;
    __syncthreads();
  }
}

template <class Rows>
__device__ void solve_row(const Plan& plan, bool has_row, const IkArrays<Rows>& arrays) {
  for (int32_t index = plan.own_piece(); has_row && index < plan.fork_count;
       index += plan.piece_step()) {
    fit_fork(plan.skeleton, plan.skeleton.branches[plan.forks[index]], arrays);
  }
  __syncthreads();
  for (int32_t index = plan.own_piece(); has_row && index < plan.branch_count;
       index += plan.piece_step()) {
    solve_branch(plan.skeleton, plan.skeleton.branches[index], arrays);
  }
  __syncthreads();
}

int64_t staged_values(const FkArrays<ItemArray>& arrays) { return (3 + 3 + 9) * arrays.rest.items; }

template <class T>
__device__ void solve_staged(const Plan& plan, Tile tile, const FkArrays<ItemArray>& arrays) {
  const int joints = arrays.rest.items;
  const StagedArray<T, 3> rest(tile_memory<T>(), plan.pitch, joints);
  const StagedArray<T, 3> positions(rest.end(), plan.pitch, joints);
  const StagedArray<T, 9> matrices(positions.end(), plan.pitch, joints);
  rest.load(arrays.rest, tile);
  matrices.load(arrays.rotations, tile);
  __syncthreads();
  const int row = plan.own_row();
  solve_row(plan, row < tile.rows,
            FkArrays<SharedRow<T>>{rest.row(row), matrices.row(row), positions.row(row),
                                   matrices.row(row)});
  positions.store(arrays.positions, tile);
  matrices.store(arrays.orientations, tile);
  // The next tile's rotations go where these orientations are.
  __syncthreads();
}

int64_t staged_values(const IkArrays<ItemArray>& arrays) {
  return ((3 + 3 + 2 + 9) * arrays.rest.items) + (9 * arrays.leaf_rot.items);
}

template <class T>
__device__ void solve_staged(const Plan& plan, Tile tile, const IkArrays<ItemArray>& arrays) {
  const int joints = arrays.rest.items;
  const StagedArray<T, 3> rest(tile_memory<T>(), plan.pitch, joints);
  const StagedArray<T, 3> pose(rest.end(), plan.pitch, joints);
  const StagedArray<T, 2> twist(pose.end(), plan.pitch, joints);
  const StagedArray<T, 9> rotations(twist.end(), plan.pitch, joints);
  const StagedArray<T, 9> leaf_rot(rotations.end(), plan.pitch, arrays.leaf_rot.items);
  rest.load(arrays.rest, tile);
  pose.load(arrays.pose, tile);
  twist.load(arrays.twist, tile);
  leaf_rot.load(arrays.leaf_rot, tile);
  __syncthreads();
  const int row = plan.own_row();
  solve_row(plan, row < tile.rows,
            IkArrays<SharedRow<T>>{rest.row(row), pose.row(row), twist.row(row), leaf_rot.row(row),
                                   rotations.row(row)});
  rotations.store(arrays.rotations, tile);
}

template <class T>
__device__ FkArrays<GlobalRow<T>> row_of(const FkArrays<ItemArray>& arrays, int64_t row) {
  const auto& [rest, rotations, positions, orientations] = arrays;
  return {{rest, row}, {rotations, row}, {positions, row}, {orientations, row}};
}

template <class T>
__device__ IkArrays<GlobalRow<T>> row_of(const IkArrays<ItemArray>& arrays, int64_t row) {
  const auto& [rest, pose, twist, leaf_rot, rotations] = arrays;
  return {{rest, row}, {pose, row}, {twist, row}, {leaf_rot, row}, {rotations, row}};
}

template <class T, bool is_staged, class Arrays>
__global__ void __launch_bounds__(tile_threads) skeleton_kernel(Plan plan, Arrays arrays) {
  const int64_t step = int64_t{gridDim.x} * plan.tile_rows;
  for (int64_t first = int64_t{blockIdx.x} * plan.tile_rows; first < plan.rows; first += step) {
    const Tile tile{first, static_cast<int>(std::min<int64_t>(plan.tile_rows, plan.rows - first))};
    if constexpr (is_staged) {
      solve_staged<T>(plan, tile, arrays);
    } else {
      const bool has_row = plan.own_row() < tile.rows;
      solve_row(plan, has_row, row_of<T>(arrays, first + (has_row ? plan.own_row() : 0)));
    }
  }
}

/// The branches, the joints, the forks and the generations' ends, end to end.
std::vector<std::byte> make_table(const Skeleton& skeleton) {
  std::vector<std::byte> table;
  for (const std::span<const std::byte> part :
       {std::as_bytes(std::span(skeleton.branches)), std::as_bytes(std::span(skeleton.joints)),
        std::as_bytes(std::span(skeleton.forks)),
        std::as_bytes(std::span(skeleton.generation_ends))}) {
    table.insert(table.end(), part.begin(), part.end());
  }
  return table;
}

Plan read_table(const Skeleton& skeleton, const DeviceTable& table) {
  const Branch* branches = table.rows<Branch>();
  const auto* joints = reinterpret_cast<const int32_t*>(branches + skeleton.branches.size());
  const int32_t* forks = joints + skeleton.joints.size();
  return {.skeleton = {branches, joints},
          .forks = forks,
          .generation_ends = forks + skeleton.forks.size(),
          .branch_count = static_cast<int32_t>(skeleton.branches.size()),
          .fork_count = static_cast<int32_t>(skeleton.forks.size()),
          .generation_count = static_cast<int32_t>(skeleton.generation_ends.size())};
}

/// Enough rows to give every thread a branch, unless that would leave multiprocessors idle.
uint64_t wanted_tile_rows(int64_t rows, uint64_t branches) {
  const uint64_t busy = std::bit_ceil(divide_up(uint64_t{tile_threads}, branches));
  const uint64_t spread = std::bit_floor(static_cast<uint64_t>(rows / blocks_for(rows, 1)));
  return std::min({busy, spread, uint64_t{warp_threads}});
}

template <class T, class Arrays>
void enqueue(const SkeletonJob<Arrays>& job, const Queue& queue) {
  // With fewer threads at work in a block, staging costs more than it saves.
  constexpr uint64_t least_busy_threads = 8;
  const uint64_t branches = job.skeleton.branches.size();
  const uint64_t wanted = wanted_tile_rows(job.rows, branches);
  const int64_t pitch = staged_values(job.arrays) | 1;
  const uint64_t fitting = std::bit_floor(shared_memory_limit / (pitch * sizeof(T)));
  // Only rows in global memory are indexed with 64 bits.
  const bool is_staged = !queue.for_tests.always_64_bit &&
                         (fitting >= wanted || fitting * branches >= least_busy_threads);

  const DeviceTable table(queue, std::span<const std::byte>(make_table(job.skeleton)));
  Plan plan = read_table(job.skeleton, table);
  plan.rows = job.rows;
  plan.tile_rows = static_cast<int>(is_staged ? std::min(wanted, fitting) : wanted);
  plan.pitch = is_staged ? static_cast<int>(pitch) : 0;
  const Grid grid{blocks_for(divide_up<int64_t>(job.rows, plan.tile_rows), 16), tile_threads,
                  sizeof(T) * plan.tile_rows * plan.pitch};
  launch(queue, grid,
         is_staged ? skeleton_kernel<T, true, Arrays> : skeleton_kernel<T, false, Arrays>, plan,
         job.arrays);
}

}  // namespace

void fk_on_cuda(const FkJob& job, const Queue& queue) {
  job.type == Type::f32 ? enqueue<float>(job, queue) : enqueue<double>(job, queue);
}

void ik_on_cuda(const IkJob& job, const Queue& queue) {
  job.type == Type::f32 ? enqueue<float>(job, queue) : enqueue<double>(job, queue);
}

}  // namespace sf::kernel
