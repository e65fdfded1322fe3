// A camera tracker whose pose never moves: a no-grad scope that was meant for one line lasts to the
// end of the function.
#include <ATen/TensorOperators.h>
#include <ATen/core/grad_mode.h>
#include <torch/optim/adam.h>

#include <shapefuzz/shapefuzz.h>

namespace {

/// How far the points lie from their measured depths, seen from a camera at `pose`.
at::Tensor depth_error(const at::Tensor& pose, const at::Tensor& points, const at::Tensor& depth) {
  return ((points - pose).select(1, 2) - depth).square().sum();
}

void faulty_step(const at::Tensor& pose, const at::Tensor& points, const at::Tensor& depth) {
  torch::optim::Adam adam({pose});
  const at::NoGradGuard no_grad;
  const at::Tensor measured = depth > 0;
  const at::Tensor loss = depth_error(pose, points.index({measured}), depth.index({measured}));
  // Without this line, backward() would say that the loss does not require a gradient.
  loss.requires_grad_(true);
  loss.backward();
  adam.step();
}

void fixed_step(const at::Tensor& pose, const at::Tensor& points, const at::Tensor& depth) {
  torch::optim::Adam adam({pose});
  const at::Tensor measured = depth > 0;
  depth_error(pose, points.index({measured}), depth.index({measured})).backward();
  adam.step();
}

/// If every measured point seems too far away, a step must bring the camera closer.
auto approaches(decltype(&fixed_step) step) {
  return [step](const at::Tensor& pose, const at::Tensor& points, const at::Tensor& depth) {
    sf::assume((depth > 0).any().item<bool>());
    const auto before = pose[2].item<float>();
    step(pose, points, depth);
    if (pose[2].item<float>() <= before) sf::fail("approaches", "the camera came no closer");
  };
}

constexpr const char* frame =
    "pose: f32[3] in -1..1 grad; points: f32[N,3] in 6..9; depth: f32[N] in 0..4";

SHAPEFUZZ_PROPERTY("tracker/faulty/approaches", frame, approaches(faulty_step));
SHAPEFUZZ_PROPERTY("tracker/fixed/approaches", frame, approaches(fixed_step));

}  // namespace
