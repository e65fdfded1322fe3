// How far rounding can move a result, from dtype, depth and conditioning.
#pragma once

#include "properties/kinematics/reference.h"

namespace sf::kinematic {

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
