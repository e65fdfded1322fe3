// IoU and Dice from a confusion matrix.
#pragma once

#include <shapefuzz/kernel/confusion.h>

namespace sf::kernel {

/// `micro` sums the classes' counts; `weighted` goes by their pixels in the target.
enum class ClassReduction : uint8_t { none, macro, micro, weighted };

/// The score of a class that is in neither mask. Means skip NaN, and a mean of nothing is NaN.
enum class AbsentScore : uint8_t {
  nan,
  zero,
  one,
  /// NaN for every class that the target lacks, even one that was predicted.
  nan_unless_in_target
};

struct OverlapOptions {
  ClassReduction reduction = ClassReduction::none;
  AbsentScore absent = AbsentScore::nan;
  /// Averages the samples' scores. It needs a matrix for each.
  bool sample_mean = false;
};

/// Contiguous f64 [B,C], less the axes that are pooled or reduced.
template <class Tensor>
struct OverlapScores {
  Tensor iou;
  Tensor dice;
};

/// Each score's. Refuses a matrix that was not `counted` so.
std::vector<int64_t> overlap_shape(const View& matrix, const ConfusionOptions& counted,
                                   const OverlapOptions& options);

/// If any label was bad, every score is NaN.
void overlap(const ConfusionCounts<View>& counts, const ConfusionOptions& counted,
             const OverlapOptions& options, const OverlapScores<View>& scores, const Queue& queue);

}  // namespace sf::kernel
