// How far rounding can move a result, from dtype, depth and conditioning.
#include <algorithm>

#include "properties/kinematics/reference.h"

namespace sf::kinematic {
namespace {

/// The bounds are of first order, so they say nothing once they are no longer small.
double if_small(double error) { return error < 0.02 ? error : HUGE_VAL; }

double position_rounding(DType dtype, double extent) { return 4 * epsilon_of(dtype) * extent; }

JointError joint_error(const Problem& problem, int64_t row, int64_t joint, double stiffness,
                       double rounding) {
  const std::vector<int64_t>& children = problem.tree.children[joint];
  const double relative = drift(problem.dtype, problem.tree.depths[joint]);
  if (children.empty()) return {.rotation = relative};
  double lengths = 0;
  double products = 0;
  for (const int64_t child : children) {
    const double bone = length(problem.rest(row, child) - problem.rest(row, joint));
    const double posed = length(problem.pose(row, child) - problem.pose(row, joint));
    lengths += bone + posed;
    products += bone * posed;
  }
  const double summing = epsilon_of(problem.dtype) * std::ssize(children);
  const double fit = (rounding * lengths) + ((relative + summing) * products);
  const double rotation = stiffness > 0 ? if_small(2 * fit / stiffness) : HUGE_VAL;
  // A fit finds its orientation from the pose alone.
  if (children.size() > 1) return {.fit = fit, .rotation = rotation};
  // A swing turns its parent's error into a twist, without limit as the bone folds back. Once the
  // cosine is within rounding of -1, a solver may take the bone for exactly reversed.
  const double gain = stiffness > 0 ? products / stiffness : HUGE_VAL;
  const bool is_reversed = gain * gain * relative > 1;
  return {.fit = fit, .rotation = is_reversed ? HUGE_VAL : rotation, .gain = gain};
}

}  // namespace

// A 3x3 SVD alone loses about ten units in the last place.
double drift(DType dtype, int64_t depth) { return 32 * epsilon_of(dtype) * (depth + 1); }

double extent(const Grid<Vec3>& positions, int64_t row) {
  double farthest = 0;
  for (int64_t joint = 0; joint < positions.joints(); ++joint) {
    farthest = std::max(farthest, length(positions(row, joint)));
  }
  return farthest;
}

double extent(const Problem& problem, int64_t row) {
  return std::max(extent(problem.rest, row), extent(problem.pose, row));
}

Grid<JointError> joint_errors(const Problem& problem, const Grid<Solution>& solutions) {
  Grid<JointError> errors(problem.rows(), problem.tree.size());
  for (int64_t row = 0; row < problem.rows(); ++row) {
    const double rounding = position_rounding(problem.dtype, extent(problem, row));
    for (int64_t joint = 0; joint < problem.tree.size(); ++joint) {
      errors(row, joint) =
          joint_error(problem, row, joint, solutions(row, joint).stiffness, rounding);
    }
  }
  return errors;
}

Grid<double> accumulated_errors(const Problem& problem, const Grid<Solution>& solutions) {
  const Tree& tree = problem.tree;
  const Grid<JointError> own = joint_errors(problem, solutions);
  Grid<double> errors(problem.rows(), tree.size());
  std::vector<double> in_orientation(tree.size());
  for (int64_t row = 0; row < problem.rows(); ++row) {
    for (const int64_t joint : tree.top_down) {
      const JointError& error = own(row, joint);
      const bool is_given = tree.children[joint].empty();
      const double above =
          tree.parents[joint] < 0 || is_given ? 0 : in_orientation[tree.parents[joint]];
      const double inherited = above > 0 && error.gain > 0 ? above * error.gain : 0;
      in_orientation[joint] = if_small(error.rotation + inherited);
      errors(row, joint) = above + in_orientation[joint];
    }
  }
  return errors;
}

Grid<double> fk_errors(const Tree& tree, DType dtype, const Grid<Vec3>& rest, const Posed& posed) {
  Grid<double> errors(rest.rows(), tree.size());
  for (int64_t row = 0; row < rest.rows(); ++row) {
    const double rounding =
        position_rounding(dtype, std::max(extent(rest, row), extent(posed.positions, row)));
    for (const int64_t joint : tree.top_down) {
      const int64_t parent = tree.parents[joint];
      errors(row, joint) = rounding;
      if (parent < 0) continue;
      const double bone = length(rest(row, joint) - rest(row, parent));
      errors(row, joint) += errors(row, parent) + (bone * drift(dtype, tree.depths[parent]));
    }
  }
  return errors;
}

Grid<double> round_trip_errors(const Problem& problem, const Grid<Solution>& solutions) {
  const Tree& tree = problem.tree;
  const Grid<JointError> own = joint_errors(problem, solutions);
  Grid<double> errors(problem.rows(), tree.size());
  for (int64_t row = 0; row < problem.rows(); ++row) {
    const double rounding = position_rounding(problem.dtype, extent(problem, row));
    for (const int64_t joint : tree.top_down) {
      const int64_t parent = tree.parents[joint];
      errors(row, joint) = rounding;
      if (parent < 0) continue;
      const double bone = length(problem.rest(row, joint) - problem.rest(row, parent));
      const double by_rotation = bone > 0 ? bone * own(row, parent).rotation : 0;
      // The squares of the bones' misses add up to twice what the fit falls short by.
      const double by_fit = 2 * std::sqrt(own(row, parent).fit);
      errors(row, joint) += errors(row, parent) + std::min(by_rotation, by_fit);
    }
  }
  return errors;
}

}  // namespace sf::kinematic
