// Correct FK and IK from LibTorch operators, a level of the tree at a time, on any device.
#pragma once

#include <shapefuzz/contracts.h>

namespace sf::kinematic::aten {

PosedTensors fk(const FkTensors& input);
/// Differentiable once, with finite gradients on degenerate bones.
at::Tensor ik(const IkTensors& input);

Supports supports();

}  // namespace sf::kinematic::aten
