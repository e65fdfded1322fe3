// The fused FK and IK, on tensors. shapefuzz/kernel/kinematics.h has the shapes.
// Neither is differentiable: both refuse a tensor that requires a gradient, except under no-grad.
#pragma once

#include <ATen/core/Tensor.h>

#include <shapefuzz/kernel/kinematics.h>

namespace sf::fused {

kernel::Posed<at::Tensor> fk(at::IntArrayRef parents, const at::Tensor& rest,
                             const at::Tensor& rotations);

/// Returns the `rotations` that FK takes.
at::Tensor ik(at::IntArrayRef parents, const at::Tensor& rest, const at::Tensor& pose,
              const at::Tensor& twist, const at::Tensor& leaf_rot);

}  // namespace sf::fused
