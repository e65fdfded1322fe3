// What a segmentation metric may declare, and what it is told and gives: docs/segmentation.md.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include <shapefuzz/array.h>

namespace sf::segment {

/// In `multiclass` a pixel has one class. In `multilabel` each class is on or off by itself, and
/// `binary` is that with a single class.
enum class Task : uint8_t { multiclass, binary, multilabel };

/// Outside `multiclass`, both `index` and `one_hot` mean 0 or 1 in each channel.
enum class Form : uint8_t { index, one_hot, probabilities, logits, rgb };

/// Where the channel axis lies in the logical shape: [B,H,W], [B,C,H,W], [B,H,W,C], or
/// [B,1,H,W,C], which is what `unsqueeze` makes of an image that was taken for grey.
enum class Channels : uint8_t { none, first, last, wrapped };

struct Encoding {
  Form form = Form::index;
  Channels channels = Channels::none;

  bool operator==(const Encoding&) const = default;
};

enum class Pooling : uint8_t {
  /// Counts are summed over the batch, and then scored.
  batch,
  /// Every result has a leading axis of B.
  per_sample,
  /// The scores of `per_sample`, averaged over the samples.
  sample_mean
};

/// Over classes. `micro` sums their counts; `weighted` goes by their pixels in the target.
enum class Reduction : uint8_t { none, macro, micro, weighted };

/// The score of a class that is in neither mask. Means skip NaN, and a mean of nothing is NaN.
enum class Absent : uint8_t {
  nan,
  zero,
  one,
  /// NaN for every class that the target lacks, even one that was predicted.
  nan_unless_in_target
};

/// All that a metric is told beside the two arrays.
struct Options {
  Task task = Task::multiclass;
  int64_t classes = 1;
  Encoding pred;
  Encoding target;
  /// Where the target holds this value, nothing is counted.
  std::optional<int64_t> ignore_index;
  /// A probability, also for logits. Unused in `multiclass`.
  double threshold = 0.5;
  /// For an RGB target, the colour of each label: [labels, 3], in the target's dtype.
  Array palette;
  Pooling pooling = Pooling::batch;
  Reduction reduction = Reduction::none;
  Absent absent = Absent::nan;
  /// If not, class 0 has no score and is left out of means.
  bool background = true;
};

/// What a metric gives. It leaves undefined what it does not declare.
template <class Tensor>
struct ScoresOf {
  /// Rows are the target's labels: [C,C] in `multiclass`, else [C,2,2]. Unless the batch is pooled
  /// there is one for each sample.
  Tensor confusion;
  /// [C], or a scalar if classes are reduced.
  Tensor iou;
  Tensor dice;
  /// A further score, shaped as `iou`. It has no reference, only the laws of its `Kind`.
  Tensor other;
};

enum class IgnoreIndex : uint8_t { none, outside_classes, any };
/// Which of several equal scores wins a pixel.
enum class Ties : uint8_t { first, any };

/// What a score with no reference is.
enum class Kind : uint8_t {
  /// In 0..1, and 1 for a perfect prediction.
  overlap,
  /// Between the masks' shapes: never negative, and 0 for a perfect prediction.
  distance,
  /// Finite, and lower for a right prediction than for a wrong one.
  loss
};

/// In each list the first entry is the one that findings shrink to.
struct Supports {
  std::vector<Task> tasks = {Task::multiclass};
  std::vector<Encoding> preds = {Encoding{}};
  std::vector<Encoding> targets = {Encoding{}};
  /// For index, one-hot and RGB masks.
  std::vector<DType> label_dtypes = {i64};
  /// For probabilities and logits.
  std::vector<DType> score_dtypes = {f32};
  bool layouts = true;
  /// [D,H,W] beside [H,W].
  bool volumes = false;
  bool empty_batch = false;
  /// The infinities and the dtype's limits.
  bool extreme_logits = false;
  int64_t max_classes = 300;
  int64_t max_batch = 1 << 17;
  int64_t max_side = 1 << 20;

  IgnoreIndex ignore_index = IgnoreIndex::none;
  /// Others than 0.5.
  bool thresholds = false;
  /// A probability equal to the threshold is on.
  bool inclusive_threshold = false;
  Ties ties = Ties::first;
  std::vector<Pooling> poolings = {Pooling::batch};
  std::vector<Reduction> reductions = {Reduction::none};
  std::vector<Absent> absent = {Absent::nan};
  /// What it divides and averages in, whatever it returns.
  DType precision = f32;
  /// What it adds to a ratio's terms to avoid 0/0.
  double smoothing = 0;

  // What it returns.
  bool confusion = false;
  bool iou = true;
  bool dice = false;
  bool other = false;

  // What it refuses.
  bool checks_shapes = true;
  bool checks_labels = false;
  /// It goes by the encodings in Options. Otherwise it may tell them from the shapes, and need not
  /// refuse shapes that suit another encoding of those it supports.
  bool reads_encodings = false;

  // Conventions that it always follows.
  /// A distance or a loss must be the only result.
  Kind other_is = Kind::overlap;
  int64_t min_classes = 1;
  /// In place of a drawn `ignore_index`.
  std::optional<int64_t> always_ignores;
  bool background = true;
  /// What it returns for a score that would be NaN, such as -1.
  std::optional<double> nan_as;
  /// It takes the number of classes from a channel axis, and so cannot refuse another size there.
  bool infers_classes = false;
};

}  // namespace sf::segment
