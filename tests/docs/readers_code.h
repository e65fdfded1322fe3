// What the manual's samples leave to the reader.
#pragma once

#include <ATen/ATen.h>
#include <gtest/gtest.h>
#include <torch/optim/adam.h>

#include <shapefuzz/fused/kinematics.h>
#include <shapefuzz/fused/segmentation.h>
#include <shapefuzz/shapefuzz.h>

inline at::Tensor my_loss(const at::Tensor& x, const at::Tensor& y) {
  return at::cross_entropy_loss(x, y);
}

inline at::Tensor my_errors(const at::Tensor& x, const at::Tensor& y) { return x.squeeze(1) - y; }

inline at::Tensor my_norm(const at::Tensor& x) { return x.softmax(1); }

inline at::Tensor my_normalized_adjacency(const std::vector<int64_t>& parents) {
  at::Tensor adjacency = at::eye(std::ssize(parents));
  for (int64_t node = 1; node < std::ssize(parents); ++node) adjacency[node][parents[node]] = 1;
  return adjacency / adjacency.sum(1, /*keepdim=*/true);
}

inline at::Tensor my_collate(const std::vector<at::Tensor>& samples) {
  return at::pad_sequence(samples, /*batch_first=*/true);
}

inline sf::segment::ScoreTensors my_metric(const sf::segment::MaskTensors& masks,
                                           const sf::segment::Options& options) {
  using sf::fused::AbsentScore;
  const sf::fused::Confusion confusion(masks.pred, masks.target, {.classes = options.classes});
  const bool is_nan = options.absent == sf::segment::Absent::nan;
  const auto [iou, dice] =
      confusion.overlap({.absent = is_nan ? AbsentScore::nan : AbsentScore::zero}).checked();
  return {.iou = iou, .dice = dice};
}

inline at::Tensor my_iou(const at::Tensor& pred, const at::Tensor& target, int64_t classes) {
  return my_metric({pred, target}, {.classes = classes}).iou;
}

inline at::Tensor my_ik(const std::vector<int64_t>& parents, const at::Tensor& rest,
                        const at::Tensor& pose, const at::Tensor& twist,
                        const at::Tensor& leaf_rot) {
  return sf::fused::ik(parents, rest, pose, twist, leaf_rot);
}

using MyAdam = torch::optim::Adam;
using MyAdamOptions = torch::optim::AdamOptions;

/// The variables of the samples that are statements.
struct Statements : testing::Test {
  std::vector<at::Tensor> samples = {at::ones({2}), at::ones({3})};
  at::Tensor logits = at::randn({2, 19, 4, 4});
  at::Tensor labels = at::randint(19, {2, 4, 4}, at::kLong);
  at::Tensor more_logits = logits;
  at::Tensor more_labels = labels;
  std::vector<int64_t> parents = {-1, 0};
  at::Tensor rest = at::randn({1, 2, 3});
  at::Tensor pose = at::randn({1, 2, 3});
  at::Tensor twist = at::ones({1, 2, 2});
  at::Tensor leaf_rot = at::eye(3).view({1, 1, 3, 3});
  at::Tensor parameter = at::ones({4});
  at::Tensor gradient = at::ones({4});
  at::Tensor average = at::zeros({4});
  at::Tensor squares = at::zeros({4});
};
