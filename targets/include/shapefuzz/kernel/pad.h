// Pads ragged samples into one batch, with lengths and mask, writing each byte once.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include <shapefuzz/kernel/queue.h>
#include <shapefuzz/kernel/view.h>

namespace sf::kernel {

struct PadOptions {
  /// Every axis may differ between samples, and not the first alone.
  bool any_axis = false;
  bool left = false;
  /// The padded size of the first axis is rounded up to a multiple of this.
  int64_t multiple = 1;
  /// The batch is the second axis of the data and the mask.
  bool time_first = false;
};

/// A sample that is absent gets a row of padding, and sizes of 0.
using Samples = std::span<const std::optional<View>>;

template <class Output>
struct Padded {
  /// [N, longest size of each axis...]
  Output data;
  /// i64 [N]; with `any_axis`, [N, rank].
  Output lengths;
  /// bool [N, longest], true where a sample is; with `any_axis`, shaped as `data`.
  Output mask;
};

/// Refuses samples that do not make a batch.
Padded<std::vector<int64_t>> padded_shapes(Samples samples, const PadOptions& options);

/// `pad_value` points at one element of the samples' type, in host memory. The outputs are
/// contiguous.
void pad(Samples samples, const void* pad_value, const PadOptions& options,
         const Padded<View>& outputs, const Queue& queue);

}  // namespace sf::kernel
