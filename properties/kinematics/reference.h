// FK and IK in float64, a joint at a time.
#pragma once

#include "properties/kinematics/grid.h"
#include "properties/kinematics/tree.h"

namespace sf::kinematic {

struct Posed {
  Grid<Vec3> positions;
  Grid<Mat3> orientations;
};

Posed reference_fk(const Tree& tree, const Grid<Vec3>& rest, const Grid<Mat3>& rotations);

/// A valid IkInput, read out of its arrays.
struct Problem {
  explicit Problem(const IkInput& input);
  int64_t rows() const { return rest.rows(); }

  Tree tree;
  DType dtype;
  Grid<Vec3> rest;
  Grid<Vec3> pose;
  Grid<Angle> twist;
  Grid<Mat3> leaf_rot;
};

struct Solution {
  Mat3 rotation;
  /// The sum of posed bone times rest bone transposed, in the parent's frame. A rotation fits the
  /// bones as well as its dot product with this is high.
  Mat3 correlation = 0 * Mat3{};
  /// A change of d in the correlation turns the rotation by about d / stiffness. It is 0 where
  /// several rotations are equally right.
  double stiffness = 0;
};

Grid<Solution> reference_ik(const Problem& problem);

/// What each joint should do, given that its ancestors turn by `rotations`. This judges a solver
/// joint by joint, so that neither its rounding nor its free choices count against those below.
Grid<Solution> reference_ik_under(const Problem& problem, const Grid<Mat3>& rotations);

Grid<Mat3> rotations_of(const Grid<Solution>& solutions);

}  // namespace sf::kinematic
