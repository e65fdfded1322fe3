#include <shapefuzz/fused/kinematics.h>

#include "targets/fused/settings.h"
#include "targets/kinematics/aten.h"

namespace sf::kinematic {
namespace {

at::Tensor ik(const IkTensors& input) {
  return fused::ik(input.parents, input.rest, input.pose, input.twist, input.leaf_rot);
}

PosedTensors fk(const FkTensors& input) {
  const auto [positions, orientations] = fused::fk(input.parents, input.rest, input.rotations);
  return {positions, orientations};
}

Contract contract() {
  // The default `max_batch` is enough: at a grain of 1, two SIMD packs already go to two threads.
  Supports supports = aten::supports();
  supports.differentiable = false;
  return kinematics({.ik = ik, .fk = fk}, supports);
}

SHAPEFUZZ_TARGET("kinematics/fused", fused::with_drawn_settings(contract()));

}  // namespace
}  // namespace sf::kinematic
