// The reported fault: a solver that takes the deepest level of the tree for its leaves.
#include <ATen/ops/eye.h>

#include "targets/kinematics/aten.h"

namespace sf::kinematic {
namespace {

at::Tensor solve_level_by_level(const IkTensors& input) {
  IkTensors unturned = input;
  unturned.leaf_rot = at::eye(3, input.rest.options()).expand_as(input.leaf_rot);
  const at::Tensor rotations = aten::ik(unturned);
  const at::Tensor orientations = aten::fk({input.parents, input.rest, rotations}).orientations;

  // One given rotation for each leaf, which holds only while no leaf lies higher up.
  const aten::Indices leaves = aten::hierarchy_of(input.parents).levels.back();
  const at::Tensor above = aten::take(orientations, leaves);
  const at::Tensor leaf_orientations = above.matmul(input.leaf_rot);
  return rotations.index_copy(1, aten::index_tensor(leaves, rotations.device()),
                              above.mT().matmul(leaf_orientations));
}

SHAPEFUZZ_TARGET("kinematics/reported",
                 kinematics({.ik = solve_level_by_level}, {}).only({"round_trip"}));

}  // namespace
}  // namespace sf::kinematic
