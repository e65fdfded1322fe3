// A correct and a faulty function for the plain form of each contract, as a user would write them.
#include <ATen/TensorOperators.h>
#include <ATen/ops/zeros.h>
#include <ATen/ops/zeros_like.h>

#include <algorithm>
#include <vector>

#include <shapefuzz/contracts.h>
#include <shapefuzz/fused/kinematics.h>

namespace {

using Tensors = std::vector<at::Tensor>;

at::Tensor pad_to(const Tensors& samples, int64_t length) {
  std::vector<int64_t> shape = samples[0].sizes().vec();
  shape[0] = length;
  shape.insert(shape.begin(), std::ssize(samples));
  const at::Tensor batch = at::zeros(shape, samples[0].options());
  for (int64_t i = 0; i < std::ssize(samples); ++i) {
    const int64_t kept = std::min(length, samples[i].size(0));
    batch[i].narrow(0, 0, kept).copy_(samples[i].narrow(0, 0, kept));
  }
  return batch;
}

int64_t longest(const Tensors& samples) {
  TORCH_CHECK(!samples.empty(), "no samples");
  int64_t length = 0;
  for (const at::Tensor& sample : samples) {
    TORCH_CHECK(sample.dim() > 0 && sample.dim() == samples[0].dim(), "ranks differ");
    TORCH_CHECK(sample.sizes().slice(1) == samples[0].sizes().slice(1), "shapes differ");
    TORCH_CHECK(sample.dtype() == samples[0].dtype(), "dtypes differ");
    length = std::max(length, sample.size(0));
  }
  return length;
}

at::Tensor pad(const Tensors& samples) { return pad_to(samples, longest(samples)); }

at::Tensor pad_as_if_sorted(const Tensors& samples) {
  return pad_to(samples, std::min(longest(samples), samples[0].size(0)));
}

SHAPEFUZZ_TARGET("collate/correct", sf::collate(pad));
SHAPEFUZZ_TARGET("collate/faulty", sf::collate(pad_as_if_sorted));

at::Tensor iou(const at::Tensor& pred, const at::Tensor& target, int64_t classes) {
  TORCH_CHECK(pred.dim() == 3 && pred.sizes() == target.sizes(), "shapes differ");
  const auto count = [&](const at::Tensor& labels) {
    return labels.flatten().bincount({}, classes);
  };
  const at::Tensor both = count(pred.masked_select(pred == target));
  return both / (count(pred) + count(target) - both);
}

at::Tensor iou_of_first_sample(const at::Tensor& pred, const at::Tensor& target, int64_t classes) {
  TORCH_CHECK(pred.sizes() == target.sizes(), "shapes differ");
  return iou(pred.narrow(0, 0, 1), target.narrow(0, 0, 1), classes);
}

SHAPEFUZZ_TARGET("segmentation/correct", sf::segmentation(iou));
SHAPEFUZZ_TARGET("segmentation/faulty", sf::segmentation(iou_of_first_sample));

at::Tensor ik_without_twist(const std::vector<int64_t>& parents, const at::Tensor& rest,
                            const at::Tensor& pose, const at::Tensor& twist,
                            const at::Tensor& leaf_rot) {
  const at::Tensor none = at::zeros_like(twist);
  none.select(-1, 0).fill_(1);
  return sf::fused::ik(parents, rest, pose, none, leaf_rot);
}

SHAPEFUZZ_TARGET("kinematics/correct", sf::kinematics(sf::fused::ik, {.differentiable = false}));
SHAPEFUZZ_TARGET("kinematics/faulty", sf::kinematics(ik_without_twist, {.differentiable = false}));

}  // namespace
