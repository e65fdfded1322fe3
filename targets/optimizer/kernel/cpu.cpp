// Shares the tiles among threads, and copies strided operands into runs a block at a time.
#include <algorithm>
#include <cstddef>
#include <cstring>

#include "targets/kernel/element.h"
#include "targets/kernel/threads.h"
#include "targets/optimizer/kernel/dense.h"

namespace sf::kernel {
namespace {

using Axes = std::span<const StepAxis>;

/// Of one operand. Five blocks fit the first cache.
constexpr int64_t block_bytes = 2048;
/// Each merged axis has two elements at least, and their product fits 63 bits.
constexpr int most_axes = 63;

/// Elements of a tensor, numbered with its first merged axis the fastest.
struct Stretch {
  int64_t first;
  int64_t count;
};

/// Calls `visit(offset, done, length)` for each piece of the stretch along the first axis.
template <class Visit>
void for_each_row(Axes axes, int operand, Stretch stretch, const Visit& visit) {
  std::array<int64_t, most_axes> position;
  int64_t column = stretch.first % axes[0].size;
  int64_t rest = stretch.first / axes[0].size;
  int64_t row = 0;
  for (size_t axis = 1; axis < axes.size(); ++axis) {
    position[axis] = rest % axes[axis].size;
    rest /= axes[axis].size;
    row += position[axis] * axes[axis].strides[operand];
  }
  for (int64_t done = 0; done < stretch.count; column = 0) {
    const int64_t length = std::min(stretch.count - done, axes[0].size - column);
    visit(row + (column * axes[0].strides[operand]), done, length);
    done += length;
    for (size_t axis = 1; axis < axes.size(); ++axis) {
      row += axes[axis].strides[operand];
      if (++position[axis] < axes[axis].size) break;
      row -= axes[axis].size * axes[axis].strides[operand];
      position[axis] = 0;
    }
  }
}

/// Where the stretch starts, if it is one run of this operand's memory; or else -1.
int64_t offset_of_run(Axes axes, int operand, Stretch stretch) {
  int64_t run = 1;
  size_t axis = 0;
  while (axis < axes.size() && axes[axis].strides[operand] == run) run *= axes[axis++].size;
  int64_t offset = stretch.first % run;
  if (offset + stretch.count > run) return -1;
  for (int64_t rest = stretch.first / run; axis < axes.size(); rest /= axes[axis++].size) {
    offset += rest % axes[axis].size * axes[axis].strides[operand];
  }
  return offset;
}

template <int64_t bytes>
void copy_row(std::byte* to, int64_t to_stride, const std::byte* from, int64_t from_stride,
              int64_t length) {
  if (to_stride == from_stride) {
    std::memcpy(to, from, length * bytes);
    return;
  }
  for (int64_t index = 0; index < length; ++index) {
    std::memcpy(to + (index * to_stride * bytes), from + (index * from_stride * bytes), bytes);
  }
}

template <int64_t bytes>
void update_block(const StepJob& job, const StepTensor& tensor, Stretch stretch) {
  alignas(64) std::array<std::array<std::byte, block_bytes>, most_operands> blocks;
  const Axes axes = job.axes_of(tensor);
  OperandData runs{};
  for (int operand = 0; operand < job.operands; ++operand) {
    auto* memory = static_cast<std::byte*>(tensor.data[operand]);
    if (const int64_t offset = offset_of_run(axes, operand, stretch); offset >= 0) {
      runs[operand] = memory + (offset * bytes);
      continue;
    }
    runs[operand] = blocks[operand].data();
    for_each_row(axes, operand, stretch, [&](int64_t offset, int64_t done, int64_t length) {
      copy_row<bytes>(&blocks[operand][done * bytes], 1, memory + (offset * bytes),
                      axes[0].strides[operand], length);
    });
  }
  update_dense(job, tensor, runs, stretch.count);
  for (int operand = 0; operand < job.operands; ++operand) {
    if (operand == gradient_operand || runs[operand] != blocks[operand].data()) continue;
    auto* memory = static_cast<std::byte*>(tensor.data[operand]);
    for_each_row(axes, operand, stretch, [&](int64_t offset, int64_t done, int64_t length) {
      copy_row<bytes>(memory + (offset * bytes), axes[0].strides[operand],
                      &blocks[operand][done * bytes], 1, length);
    });
  }
}

template <int64_t bytes>
void update_tiles(const StepJob& job, const StepTensor& tensor, const Part& part) {
  constexpr int64_t tile = step_tile_bytes / bytes;
  const int64_t begin = std::max<int64_t>(part.begin - tensor.first_tile, 0) * tile;
  const int64_t end = std::min((part.end - tensor.first_tile) * tile, tensor.elements);
  if (begin >= end) return;
  if (tensor.rank == 0) {
    OperandData runs{};
    for (int operand = 0; operand < job.operands; ++operand) {
      runs[operand] = static_cast<std::byte*>(tensor.data[operand]) + (begin * bytes);
    }
    return update_dense(job, tensor, runs, end - begin);
  }
  constexpr int64_t block = block_bytes / bytes;
  for (int64_t first = begin; first < end; first += block) {
    update_block<bytes>(job, tensor, {first, std::min(block, end - first)});
  }
}

/// Past the tensors from `first` on that are runs of its type, and lie wholly within the part.
const StepTensor* end_of_runs(const StepTensor* first, const StepTensor* end, const Part& part) {
  if (first->first_tile < part.begin) return first;
  return std::find_if(first, end, [&](const StepTensor& tensor) {
    return tensor.rank > 0 || tensor.type != first->type ||
           tensor.elements * tensor.element_bytes >
               (part.end - tensor.first_tile) * step_tile_bytes;
  });
}

}  // namespace

void step_on_cpu(const StepJob& job, const Queue& queue) {
  const StepTensor* end = job.tensors.data() + job.tensors.size();
  // A small tensor leaves its tile nearly empty, and is not worth a thread as a full one is.
  const int64_t bytes_moved = job.parameter_bytes / job.tiles * ((2 * job.operands) - 1);
  for_each_part(queue, job.tiles, bytes_moved, [&](const Part& part) {
    const StepTensor* tensor =
        tensor_of_tile(job.tensors.data(), std::ssize(job.tensors), part.begin);
    while (tensor != end && tensor->first_tile < part.end) {
      if (const StepTensor* past = end_of_runs(tensor, end, part); past != tensor) {
        update_dense(job, {tensor, past});
        tensor = past;
        continue;
      }
      with_floating<uint16_t, uint16_t>(
          tensor->type, [&](auto element) { update_tiles<sizeof element>(job, *tensor, part); });
      ++tensor;
    }
  });
}

}  // namespace sf::kernel
