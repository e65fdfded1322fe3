#include "bench/peers/fault_checks.h"

#include <ATen/ops/constant_pad_nd.h>
#include <ATen/ops/linalg_cross.h>
#include <ATen/ops/stack.h>
#include <ATen/ops/tensor.h>
#include <c10/core/GradMode.h>
#include <torch/optim/adam.h>

#include <algorithm>
#include <cstdlib>
#include <map>

namespace sf::bench::fault {
namespace {

double iou_of(const at::Tensor& pred, const at::Tensor& target) {
  const auto both = pred.mul(target).sum().item<double>();
  return (both + 1) / (pred.sum().item<double>() + target.sum().item<double>() + 1);
}

}  // namespace

bool stack(bool faulty, const std::vector<at::Tensor>& samples) {
  int64_t longest = 0;
  for (const at::Tensor& sample : samples) longest = std::max(longest, sample.size(1));
  std::vector<at::Tensor> rows;
  rows.reserve(samples.size());
  for (const at::Tensor& one : samples) {
    rows.push_back(faulty ? one : at::constant_pad_nd(one, {0, longest - one.size(1)}));
  }
  return at::stack(rows).sizes().equals({std::ssize(samples), 3, longest});
}

bool iou(bool faulty, const at::Tensor& pred, const at::Tensor& target, bool channels_last) {
  at::Tensor given = channels_last ? target.permute({0, 2, 3, 1}).contiguous() : target;
  if (channels_last && !faulty) given = given.permute({0, 3, 1, 2});
  return std::abs(iou_of(pred, given) - iou_of(pred, target)) < 1e-4;
}

std::vector<int64_t> leaves_of(const std::vector<int64_t>& parents) {
  std::vector<int64_t> found;
  for (int64_t joint = 0; joint < std::ssize(parents); ++joint) {
    if (std::ranges::count(parents, joint) == 0) found.push_back(joint);
  }
  return found;
}

bool leaves(bool faulty, const std::vector<int64_t>& parents, const at::Tensor& pose,
            const at::Tensor& leaf_pose) {
  std::vector<int64_t> depths;
  depths.reserve(parents.size());
  for (const int64_t parent : parents) depths.push_back(parent < 0 ? 0 : depths[parent] + 1);
  const std::vector<int64_t> all = leaves_of(parents);
  std::map<int64_t, std::pair<std::vector<int64_t>, std::vector<int64_t>>> levels;
  for (int64_t slot = 0; slot < std::ssize(all); ++slot) {
    auto& [slots, joints] = levels[depths[all[slot]]];
    slots.push_back(slot);
    joints.push_back(all[slot]);
  }
  const at::Tensor result = pose.clone();
  for (const auto& [depth, level] : levels) {
    const at::Tensor own = faulty ? leaf_pose : leaf_pose.index_select(1, at::tensor(level.first));
    result.index_copy_(1, at::tensor(level.second), own);
  }
  return result.index_select(1, at::tensor(all)).equal(leaf_pose);
}

bool adam(bool faulty, const at::Tensor& start) {
  const at::Tensor weights = start.clone().requires_grad_();
  torch::optim::Adam optimizer(std::vector{weights}, torch::optim::AdamOptions(0.1));
  const c10::AutoGradMode mode(!faulty);
  weights.sum().backward();
  optimizer.step();
  return !weights.equal(start);
}

bool cross(bool faulty, const at::Tensor& a, const at::Tensor& b) {
  return a.cross(b, faulty ? std::nullopt : std::optional<int64_t>(1))
      .equal(at::linalg_cross(a, b));
}

bool tail(bool faulty, const at::Tensor& x) {
  const int64_t length = x.size(1);
  const int64_t blocks = std::max<int64_t>(1, (length + (faulty ? 30 : 31)) / 32);
  return x.narrow(1, 0, std::min(length, 32 * blocks)).sum(1).equal(x.sum(1));
}

bool overflow(bool faulty, int64_t classes, const at::Tensor& pred, const at::Tensor& target) {
  const at::Tensor cells = (faulty ? target : target.to(at::kLong)).mul(classes).add(pred);
  const at::Tensor confusion = cells.bincount({}, classes * classes).view({classes, classes});
  return confusion.sum(1).equal(target.bincount({}, classes));
}

bool abort(bool faulty, const at::Tensor& x) {
  if (faulty && x.size(0) > 1 && x.size(1) > 8) std::abort();
  return x.sum(1).size(0) == x.size(0);
}

}  // namespace sf::bench::fault
