// FK and IK on tensors as a target of arrays, for the benchmarks, which run single checks.
#pragma once

#include <shapefuzz/aten.h>
#include <shapefuzz/contracts.h>

#include "properties/kinematics/contract.h"

namespace sf::kinematic {

Target bind_solver(const Solver& solver, const Supports& supports);

FkTensors stage(const FkInput& input, Staging& staging);
IkTensors stage(const IkInput& input, Staging& staging);

}  // namespace sf::kinematic
