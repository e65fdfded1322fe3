// The fused confusion matrix, IoU and Dice, on tensors. Counts have no derivative, so a mask that
// autograd follows is refused.
#pragma once

#include <ATen/core/Tensor.h>

#include <shapefuzz/kernel/overlap.h>

namespace sf::fused {

using kernel::AbsentScore;
using kernel::ChannelAxis;
using kernel::ClassReduction;
using kernel::ConfusionOptions;
using kernel::MaskForm;
using kernel::OverlapOptions;

/// A result that was taken without waiting for the device.
template <class Result>
class [[nodiscard]] Flagged {
 public:
  struct Unchecked {
    Result result;
    /// i64 [2]: the pixels with a bad label in the prediction, and in the target.
    at::Tensor bad_labels;
  };

  Flagged(Result result, at::Tensor bad_labels)
      : unchecked_{std::move(result), std::move(bad_labels)} {}

  /// Waits for the device, and throws std::invalid_argument if any label was bad.
  Result checked() const;
  /// Never waits. A matrix leaves the bad pixels out, and scores are then all NaN.
  Unchecked unchecked() const { return unchecked_; }

 private:
  Unchecked unchecked_;
};

/// A running matrix. No method waits for the device.
class Confusion {
 public:
  /// Counts a first batch.
  Confusion(const at::Tensor& pred, const at::Tensor& target, const ConfusionOptions& options);
  /// Goes on from a contiguous i64 matrix, which `add` changes in place.
  Confusion(at::Tensor matrix, const ConfusionOptions& options);

  /// With `per_sample`, these are more pixels of the same samples.
  void add(const at::Tensor& pred, const at::Tensor& target);

  /// Not a copy: a later `add` shows in it.
  Flagged<at::Tensor> matrix() const { return {counts_.matrix, counts_.bad_labels}; }
  Flagged<kernel::OverlapScores<at::Tensor>> overlap(const OverlapOptions& options = {}) const;

 private:
  ConfusionOptions options_;
  kernel::ConfusionCounts<at::Tensor> counts_;
};

}  // namespace sf::fused
