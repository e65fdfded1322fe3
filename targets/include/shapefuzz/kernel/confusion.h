// Counts a confusion matrix straight from scores or labels, reading each once.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include <shapefuzz/kernel/queue.h>
#include <shapefuzz/kernel/view.h>

namespace sf::kernel {

/// Labels and one-hot masks may have any type, and scores any floating one. Of equal scores the
/// first wins, and NaN beats every number, as in `at::max`.
enum class MaskForm : uint8_t { labels, one_hot, probabilities, logits };

/// [B,sides...], [B,C,sides...] or [B,sides...,C], with up to three sides and any strides.
enum class ChannelAxis : uint8_t { none, first, last };

struct MaskEncoding {
  MaskForm form = MaskForm::labels;
  ChannelAxis channels = ChannelAxis::none;
};

struct ConfusionOptions {
  int64_t classes = 0;
  MaskEncoding pred;
  /// Labels or one-hot.
  MaskEncoding target;
  /// Where a label of the target is this, nothing is counted or checked.
  std::optional<int64_t> ignore_index;
  /// A matrix for each sample, and not one for the batch.
  bool per_sample = false;
  /// Each class has a channel in both masks, and is 0 or 1 by itself. Binary is this with 1 class.
  bool multilabel = false;
  /// In `multilabel` a class is on above this. It is a probability, also for logits. NaN is off.
  double threshold = 0.5;
};

/// Both are contiguous i64, and share no memory with the masks.
template <class Tensor>
struct ConfusionCounts {
  /// [C,C], or [C,2,2] in `multilabel`; after [B] if `per_sample`. Rows are the target's labels.
  Tensor matrix;
  /// [2]: the pixels left out for a bad label in the prediction, and in the target. A bad label is
  /// out of range, not whole or not one-hot.
  Tensor bad_labels;
};

/// The matrix's. Refuses masks that do not suit the options or each other.
std::vector<int64_t> confusion_shape(const View& pred, const View& target,
                                     const ConfusionOptions& options);

/// Adds to `counts`, which start as zeros.
void add_confusion(const View& pred, const View& target, const ConfusionOptions& options,
                   const ConfusionCounts<View>& counts, const Queue& queue);

}  // namespace sf::kernel
