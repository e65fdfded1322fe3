// A skeleton and the rotations that pose it: what the inputs of both FK and IK are made from.
#pragma once

#include <shapefuzz/source.h>

#include "properties/kinematics/grid.h"
#include "properties/kinematics/tree.h"

namespace sf::kinematic {

struct Motion {
  Tree tree;
  DType dtype;
  /// About the length of a bone.
  double scale;
  /// Every row has the same rest positions.
  bool shared_rest;
  /// Already rounded to the dtype, so that a pose made from them is reachable.
  Grid<Vec3> rest;
  Grid<Mat3> rotations;
};

Motion draw_motion(Source& src, const Supports& supports);

/// The bone from a joint to its first child; the x axis if there is none or it has no length.
Vec3 leading_bone(const Tree& tree, const Grid<Vec3>& rest, int64_t row, int64_t joint);

}  // namespace sf::kinematic
