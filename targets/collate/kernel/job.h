// A pad whose arguments have been checked, and the geometry that both devices use.
#pragma once

#include <shapefuzz/kernel/pad.h>

#include "targets/kernel/shared.h"

namespace sf::kernel {

struct PadJob {
  Samples samples;
  const void* pad_value = nullptr;
  /// `time_first` is off for scalars.
  PadOptions options;
  /// One padded sample's.
  Sizes sizes;
  Padded<View> outputs;
};

/// Where a sample lies along one padded axis.
template <class Index>
struct Interval {
  Index begin;
  Index end;

  SHAPEFUZZ_SHARED bool holds(Index position) const { return position >= begin && position < end; }
};

template <class Index>
SHAPEFUZZ_SHARED Interval<Index> real_interval(Index padded, Index size, bool left) {
  return left ? Interval<Index>{padded - size, padded} : Interval<Index>{0, size};
}

/// The first axis from which a sample is one run of memory, both where it is and in the batch.
/// The rank, if not even its last axis is.
inline int first_axis_of_run(const View& sample, Sizes padded) {
  int64_t run = 1;
  for (int axis = sample.rank() - 1; axis >= 0; --axis) {
    if (sample.sizes[axis] != 1 && sample.strides[axis] != run) return axis + 1;
    if (sample.sizes[axis] != padded[axis]) return axis;
    run *= padded[axis];
  }
  return 0;
}

/// Writes what `lengths` holds of one sample, and returns the place for the next one's.
inline int64_t* write_lengths(const PadJob& job, const std::optional<View>& sample, int64_t* to) {
  const size_t count = job.options.any_axis ? job.sizes.size() : 1;
  for (size_t axis = 0; axis < count; ++axis) *to++ = sample ? sample->sizes[axis] : 0;
  return to;
}

void pad_on_cpu(const PadJob& job, const Queue& queue);
void pad_on_cuda(const PadJob& job, const Queue& queue);

}  // namespace sf::kernel
