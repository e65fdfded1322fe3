#include "properties/kinematics/reference.h"

#include <Eigen/SVD>

namespace sf::kinematic {
namespace {

Mat3 from_eigen(const Eigen::Matrix3d& m) {
  return {{m(0, 0), m(0, 1), m(0, 2)}, {m(1, 0), m(1, 1), m(1, 2)}, {m(2, 0), m(2, 1), m(2, 2)}};
}

Solution fit_several_bones(const Mat3& correlation) {
  const auto& [x, y, z] = correlation;
  const Eigen::Matrix3d matrix{{x.x, x.y, x.z}, {y.x, y.y, y.z}, {z.x, z.y, z.z}};
  const Eigen::JacobiSVD<Eigen::Matrix3d> svd(matrix, Eigen::ComputeFullU | Eigen::ComputeFullV);
  if (svd.info() != Eigen::Success) return {.correlation = correlation};
  const Mat3 u = from_eigen(svd.matrixU());
  const Mat3 v = from_eigen(svd.matrixV());
  // The best orthogonal fit may be a reflection. The best rotation gives up the weakest direction.
  const double sign = determinant(u) * determinant(v) < 0 ? -1 : 1;
  return {.rotation = u * Mat3{.z = {0, 0, sign}} * transposed(v),
          .correlation = correlation,
          .stiffness = svd.singularValues()[1] + (sign * svd.singularValues()[2])};
}

Solution aim_one_bone(Vec3 bone, Vec3 posed, Angle twist) {
  Solution solution{.correlation = outer(posed, bone)};
  if (length(bone) == 0) return solution;
  const Vec3 axis = unit(bone);
  const double scale = length({twist.cos, twist.sin, 0});
  solution.rotation = rotation_about(axis, {twist.cos / scale, twist.sin / scale});
  if (length(posed) == 0) return solution;
  solution.rotation = swing(axis, unit(posed)) * solution.rotation;
  solution.stiffness = length(bone) * length(posed) * length(axis + unit(posed)) / 2;
  return solution;
}

Solution solve_joint(const Problem& problem, int64_t row, int64_t joint, const Mat3& above) {
  const std::vector<int64_t>& children = problem.tree.children[joint];
  if (children.empty()) return {.rotation = problem.leaf_rot(row, problem.tree.leaf_index(joint))};
  const auto bone = [&](int64_t child) {
    return problem.rest(row, child) - problem.rest(row, joint);
  };
  const auto posed = [&](int64_t child) {
    return transposed(above) * (problem.pose(row, child) - problem.pose(row, joint));
  };
  if (children.size() == 1) {
    return aim_one_bone(bone(children[0]), posed(children[0]), problem.twist(row, joint));
  }
  Mat3 correlation = 0 * Mat3{};
  for (const int64_t child : children) correlation = correlation + outer(posed(child), bone(child));
  return fit_several_bones(correlation);
}

Grid<Solution> solve(const Problem& problem, const Grid<Mat3>* given) {
  const Tree& tree = problem.tree;
  Grid<Solution> solutions(problem.rows(), tree.size());
  std::vector<Mat3> frames(tree.size());
  for (int64_t row = 0; row < problem.rows(); ++row) {
    for (const int64_t joint : tree.top_down) {
      const Mat3 above = tree.parents[joint] < 0 ? Mat3{} : frames[tree.parents[joint]];
      Solution& solution = solutions(row, joint) = solve_joint(problem, row, joint, above);
      frames[joint] = above * (given != nullptr ? (*given)(row, joint) : solution.rotation);
    }
  }
  return solutions;
}

}  // namespace

Posed reference_fk(const Tree& tree, const Grid<Vec3>& rest, const Grid<Mat3>& rotations) {
  Posed posed{.positions = rest, .orientations = rotations};
  for (int64_t row = 0; row < rest.rows(); ++row) {
    for (const int64_t joint : tree.top_down) {
      const int64_t parent = tree.parents[joint];
      if (parent < 0) continue;
      const Mat3& above = posed.orientations(row, parent);
      posed.positions(row, joint) =
          posed.positions(row, parent) + above * (rest(row, joint) - rest(row, parent));
      posed.orientations(row, joint) = above * rotations(row, joint);
    }
  }
  return posed;
}

Problem::Problem(const IkInput& input)
    : tree(input.parents),
      dtype(input.rest.dtype()),
      rest(input.rest),
      pose(input.pose),
      twist(input.twist),
      leaf_rot(input.leaf_rot) {}

Grid<Solution> reference_ik(const Problem& problem) { return solve(problem, nullptr); }

Grid<Solution> reference_ik_under(const Problem& problem, const Grid<Mat3>& rotations) {
  return solve(problem, &rotations);
}

}  // namespace sf::kinematic
