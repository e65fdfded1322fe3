#include <ATen/ops/empty.h>
#include <ATen/ops/zeros.h>

#include <shapefuzz/fused/segmentation.h>

#include "targets/fused/tensors.h"
#include "targets/kernel/refuse.h"
#include "targets/segmentation/kernel/job.h"

namespace sf::fused {
namespace {

at::Tensor zero_matrix(const at::Tensor& pred, const at::Tensor& target,
                       const ConfusionOptions& options) {
  const Call call("confusion", pred);
  return at::zeros(
      kernel::confusion_shape(call.view("pred", pred), call.view("target", target), options),
      pred.options().dtype(at::kLong));
}

}  // namespace

template <class Result>
Result Flagged<Result>::checked() const {
  const at::Tensor on_host = unchecked_.bad_labels.cpu();
  const int64_t* bad = on_host.const_data_ptr<int64_t>();
  if (bad[0] != 0 || bad[1] != 0) {
    kernel::refuse("confusion", "a label is out of range, not whole or not one-hot at ", bad[0],
                   " pixels of pred and ", bad[1], " of target; check classes and ignore_index");
  }
  return unchecked_.result;
}

template class Flagged<at::Tensor>;
template class Flagged<kernel::OverlapScores<at::Tensor>>;

Confusion::Confusion(const at::Tensor& pred, const at::Tensor& target,
                     const ConfusionOptions& options)
    : Confusion(zero_matrix(pred, target, options), options) {
  add(pred, target);
}

Confusion::Confusion(at::Tensor matrix, const ConfusionOptions& options)
    : options_(options), counts_{.matrix = std::move(matrix)} {
  const Call call("confusion", counts_.matrix);
  kernel::require_confusion_matrix(call.view("matrix", counts_.matrix), options);
  counts_.bad_labels = at::zeros({2}, counts_.matrix.options());
}

void Confusion::add(const at::Tensor& pred, const at::Tensor& target) {
  const Call call("confusion", counts_.matrix);
  kernel::add_confusion(
      call.view_without_gradient("pred", pred), call.view_without_gradient("target", target),
      options_, {call.view("matrix", counts_.matrix), call.view("bad_labels", counts_.bad_labels)},
      call.queue());
  // Autograd may have saved the matrix, as the weights of a loss.
  if (!counts_.matrix.is_inference()) counts_.matrix.unsafeGetTensorImpl()->bump_version();
}

Flagged<kernel::OverlapScores<at::Tensor>> Confusion::overlap(const OverlapOptions& options) const {
  const Call call("overlap", counts_.matrix);
  const kernel::View matrix = call.view("matrix", counts_.matrix);
  const std::vector<int64_t> shape = kernel::overlap_shape(matrix, options_, options);
  const at::TensorOptions like = counts_.matrix.options().dtype(at::kDouble);
  const kernel::OverlapScores<at::Tensor> scores{at::empty(shape, like), at::empty(shape, like)};
  kernel::overlap({matrix, call.view("bad_labels", counts_.bad_labels)}, options_, options,
                  {call.view("iou", scores.iou), call.view("dice", scores.dice)}, call.queue());
  return {scores, counts_.bad_labels};
}

}  // namespace sf::fused
