// FK and IK in float64, a joint at a time, and how far rounding can move their results.
#pragma once

#include "properties/kinematics/contract.h"
#include "properties/kinematics/geometry.h"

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

// The bounds, from dtype, depth and conditioning: tolerance.cpp.

/// The error in an element of an orientation that is `depth` products from its root.
double drift(DType dtype, int64_t depth);

/// How far the joints of a row lie from the origin at most. Positions are rounded at this size.
double extent(const Grid<Vec3>& positions, int64_t row);
double extent(const Problem& problem, int64_t row);

/// For one joint, with its ancestors' rotations taken as exact.
struct JointError {
  /// In the correlation, and so in the quality of the fit. Finite however ill-conditioned.
  double fit = 0;
  /// In an element of the rotation. Infinite where the input does not settle the rotation.
  double rotation = 0;
  /// The factor by which an error in the parent's orientation reaches this joint's.
  double gain = 0;
};

Grid<JointError> joint_errors(const Problem& problem, const Grid<Solution>& solutions);

/// In an element of each rotation, with the errors of its ancestors. May be infinite likewise.
Grid<double> accumulated_errors(const Problem& problem, const Grid<Solution>& solutions);

/// In each position that FK gives.
Grid<double> fk_errors(const Tree& tree, DType dtype, const Grid<Vec3>& rest, const Posed& posed);

/// In each position that FK gives from the IK of a reachable pose. Always finite: a turn that the
/// bones do not settle hardly moves them.
Grid<double> round_trip_errors(const Problem& problem, const Grid<Solution>& solutions);

}  // namespace sf::kinematic
