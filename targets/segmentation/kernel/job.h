// A count and a scoring whose arguments have been checked.
#pragma once

#include <shapefuzz/kernel/overlap.h>

#include "targets/kernel/shared.h"

namespace sf::kernel {

/// How to find the label of a pixel in one mask.
struct MaskSource {
  enum class Rule : uint8_t { label, one_hot, threshold, argmax };

  const void* data;
  Type type;
  Rule rule;
  bool has_ignore_index;
  /// Labels run from 0 to below this.
  int32_t labels;
  int64_t ignore_index;
  double threshold;
  int64_t class_stride;
  /// Along a row.
  int64_t pixel_stride;
};

/// Pixels lie in rows, which are as long and as dense as the masks' strides allow. The rows of one
/// matrix are numbered together.
struct ConfusionJob {
  struct Offsets {
    int64_t pred;
    int64_t target;
  };
  struct Axis {
    int64_t size;
    Offsets strides;
  };
  /// Batch, channel and three sides, less the row.
  static constexpr int most_outer_axes = 4;

  MaskSource pred;
  MaskSource target;
  int64_t row_length;
  int64_t rows_per_matrix;
  int64_t matrices;
  /// The fastest first.
  Axis outer[most_outer_axes];
  int outer_axes;
  /// Of one matrix.
  int32_t cells;
  int64_t* counts;
  int64_t* bad_labels;

  int64_t pixels_per_matrix() const { return rows_per_matrix * row_length; }

  template <class Index>
  SHAPEFUZZ_SHARED Offsets offsets_of(Index row, Index column) const {
    Offsets offsets{column * pred.pixel_stride, column * target.pixel_stride};
    for (int axis = 0; axis < most_outer_axes; ++axis) {
      if (axis >= outer_axes) continue;
      const auto size = static_cast<Index>(outer[axis].size);
      offsets.pred += (row % size) * outer[axis].strides.pred;
      offsets.target += (row % size) * outer[axis].strides.target;
      row /= size;
    }
    return offsets;
  }
};

struct OverlapJob {
  const int64_t* counts;
  const int64_t* bad_labels;
  int64_t classes;
  bool multilabel;
  OverlapOptions options;
  /// The samples that are averaged into each score.
  int64_t samples;
  int64_t scores;
  double* iou;
  double* dice;
};

/// Refuses a matrix that these options cannot have made.
void require_confusion_matrix(const View& matrix, const ConfusionOptions& options);

/// Neither job is empty.
void add_confusion_on_cpu(const ConfusionJob& job, const Queue& queue);
void add_confusion_on_cuda(const ConfusionJob& job, const Queue& queue);
void overlap_on_cpu(const OverlapJob& job, const Queue& queue);
void overlap_on_cuda(const OverlapJob& job, const Queue& queue);

}  // namespace sf::kernel
