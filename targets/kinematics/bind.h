// Binds FK and IK on tensors to the contract.
#pragma once

#include <ATen/core/Tensor.h>

#include <functional>

#include <shapefuzz/aten.h>

#include "properties/kinematics/contract.h"

namespace sf::kinematic {

using FkTensors = FkInputOf<at::Tensor>;
using IkTensors = IkInputOf<at::Tensor>;
using PosedTensors = FkOutputOf<at::Tensor>;

struct Solver {
  std::function<at::Tensor(const IkTensors&)> ik;
  /// May be left empty.
  std::function<PosedTensors(const FkTensors&)> fk;
  bool differentiable = true;
};

Target bind_solver(const Solver& solver, const Supports& supports);

FkTensors stage(const FkInput& input, Staging& staging);
IkTensors stage(const IkInput& input, Staging& staging);

}  // namespace sf::kinematic
