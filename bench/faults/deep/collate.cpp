// A deep fault in a padder.
#include <algorithm>

#include "targets/collate/aten.h"

namespace sf::collation {
namespace {

constexpr int64_t tile = 16;

/// Spectrograms come as [bins, frames] and are transposed, which `copy_` handles slowly.
bool wants_tiles(const at::Tensor& sample) {
  if (!sample.defined() || !sample.is_cpu() || sample.dim() != 2) return false;
  if (sample.element_size() != 2 || sample.stride(0) != 1) return false;
  return sample.size(0) >= tile && sample.size(1) >= tile;
}

struct Span {
  int64_t begin;
  int64_t end;
};

/// Puts the sample's first element at row `top` and column `left` of the slot.
void copy_block(const at::Tensor& sample, Span rows, Span columns, const at::Tensor& slot,
                int64_t top, int64_t left) {
  const auto* from = static_cast<const uint16_t*>(sample.const_data_ptr());
  auto* to = static_cast<uint16_t*>(slot.mutable_data_ptr());
  const int64_t from_pitch = sample.stride(1);
  const int64_t to_pitch = slot.stride(0);
  for (int64_t row = rows.begin; row < rows.end; ++row) {
    for (int64_t column = columns.begin; column < columns.end; ++column) {
      to[((top + row) * to_pitch) + left + column] = from[(column * from_pitch) + row];
    }
  }
}

void copy_in_tiles(const at::Tensor& sample, const at::Tensor& slot, bool pads_left) {
  const int64_t rows = sample.size(0);
  const int64_t columns = sample.size(1);
  const int64_t top = pads_left ? slot.size(0) - rows : 0;
  const int64_t left = pads_left ? slot.size(1) - columns : 0;
  const Span last_rows{rows / tile * tile, rows};
  const Span last_columns{columns / tile * tile, columns};
  for (int64_t row = 0; row < last_rows.begin; row += tile) {
    for (int64_t column = 0; column < last_columns.begin; column += tile) {
      copy_block(sample, {row, row + tile}, {column, column + tile}, slot, top, left);
    }
  }
  if (last_columns.begin < columns) {
    copy_block(sample, {0, last_rows.begin}, last_columns, slot, top, left);
  }
  if (last_rows.begin < rows) {
    copy_block(sample, last_rows, {0, last_columns.begin}, slot, top, left);
    if (last_columns.begin < columns) copy_block(sample, last_rows, last_columns, slot, 0, left);
  }
}

// Fault: the corner that the tiles leave over is not moved down by the padding above it.
// Needs a transposed matrix of 2-byte elements, both sides over 16 and no multiples of it, padding
// on the left, the batch first, and a slot with more rows than the sample.
PaddedTensors pad_in_tiles(const std::vector<at::Tensor>& samples, const at::Scalar& pad_value,
                           const Padding& padding) {
  if (padding.time_first || std::ranges::none_of(samples, wants_tiles)) {
    return aten::pad(samples, pad_value, padding);
  }
  // A repeated zero keeps the place of each sample that is copied afterwards.
  std::vector<at::Tensor> others = samples;
  for (at::Tensor& sample : others) {
    if (wants_tiles(sample)) sample = sample.new_zeros({}).expand(sample.sizes());
  }
  PaddedTensors padded = aten::pad(others, pad_value, padding);
  for (int64_t row = 0; row < std::ssize(samples); ++row) {
    if (!wants_tiles(samples[row])) continue;
    copy_in_tiles(samples[row], padded.data[row], padding.left);
  }
  return padded;
}

SHAPEFUZZ_TARGET("deep/tile_corner", collate(aten::collate_with(pad_in_tiles), aten::supports())
                                         .only({"matches_reference"}));

}  // namespace
}  // namespace sf::collation
