// Calls a target, and checks one result against geometry.
#include <fmt/format.h>

#include <algorithm>

#include <shapefuzz/expect.h>

#include "properties/kinematics/checks.h"

namespace sf::kinematic {
namespace {

Array cloned(const Array& array) { return array.clone(); }

void expect_result(const Array& got, const Array& rest, bool has_matrices) {
  Shape shape = rest.shape();
  if (has_matrices) shape.push_back(3);
  expect_shape("shape", got, shape);
  expect_dtype("dtype", got, rest.dtype());
  expect_finite("finite", got);
}

double distance(Vec3 a, Vec3 b) { return length(a - b); }

}  // namespace

Grid<Mat3> run_ik(const Target& target, const IkInput& input) {
  const Array rotations = target.ik(with_each(input, cloned));
  expect_result(rotations, input.rest, /*has_matrices=*/true);
  return Grid<Mat3>(rotations);
}

FkOutput run_fk(const Target& target, const FkInput& input) {
  FkOutput output = target.fk(with_each(input, cloned));
  expect_result(output.positions, input.rest, /*has_matrices=*/false);
  if (target.supports.orientations) {
    expect_result(output.orientations, input.rest, /*has_matrices=*/true);
  }
  return output;
}

std::string place(const Tree& tree, int64_t row, int64_t joint) {
  const size_t count = tree.children[joint].size();
  return fmt::format("joint {} (depth {}, {} {}) of row {}", joint, tree.depths[joint], count,
                     count == 1 ? "child" : "children", row);
}

template <class T>
void expect_near(std::string_view label, const Tree& tree, const Grid<T>& got, const Grid<T>& want,
                 const Grid<double>& bounds) {
  for (int64_t row = 0; row < got.rows(); ++row) {
    for (const int64_t joint : tree.top_down) {
      const double error = distance(got(row, joint), want(row, joint));
      if (error <= bounds(row, joint)) continue;
      fail(label,
           fmt::format("{} is off by {:.3g}, where rounding explains {:.2g}\ngot  {}\nwant {}",
                       place(tree, row, joint), error, bounds(row, joint),
                       rounded_string(got(row, joint)), rounded_string(want(row, joint))));
    }
  }
}

template void expect_near(std::string_view, const Tree&, const Grid<Vec3>&, const Grid<Vec3>&,
                          const Grid<double>&);
template void expect_near(std::string_view, const Tree&, const Grid<Mat3>&, const Grid<Mat3>&,
                          const Grid<double>&);

void fk_matches_reference(const FkInput& input, const Target& target) {
  const Tree tree(input.parents);
  const DType dtype = input.rest.dtype();
  const Grid<Vec3> rest(input.rest);
  const Posed want = reference_fk(tree, rest, Grid<Mat3>(input.rotations));
  const FkOutput got = run_fk(target, input);
  expect_near("position", tree, Grid<Vec3>(got.positions), want.positions,
              fk_errors(tree, dtype, rest, want));
  if (!target.supports.orientations) return;
  Grid<double> bounds(rest.rows(), tree.size());
  for (int64_t row = 0; row < rest.rows(); ++row) {
    for (const int64_t joint : tree.top_down) bounds(row, joint) = drift(dtype, tree.depths[joint]);
  }
  expect_near("orientation", tree, Grid<Mat3>(got.orientations), want.orientations, bounds);
}

void ik_matches_reference(const IkInput& input, const Target& target) {
  const Problem problem(input);
  const Grid<Mat3> got = run_ik(target, input);
  const Grid<Solution> want = reference_ik_under(problem, got);
  Grid<double> bounds(got.rows(), got.joints());
  std::ranges::transform(joint_errors(problem, want), bounds.begin(), &JointError::rotation);
  Grid<Mat3> rotations(got.rows(), got.joints());
  std::ranges::transform(want, rotations.begin(), &Solution::rotation);
  expect_near("rotation", problem.tree, got, rotations, bounds);
}

void best_fit(const IkInput& input, const Target& target) {
  const Problem problem(input);
  const Grid<Mat3> got = run_ik(target, input);
  const Grid<Solution> want = reference_ik_under(problem, got);
  const Grid<JointError> errors = joint_errors(problem, want);
  for (int64_t row = 0; row < problem.rows(); ++row) {
    for (const int64_t joint : problem.tree.top_down) {
      const Solution& best = want(row, joint);
      const double shortfall =
          dot(best.rotation, best.correlation) - dot(got(row, joint), best.correlation);
      if (shortfall <= 2 * errors(row, joint).fit) continue;
      fail("fit", fmt::format("{} leaves a squared distance of {:.3g} more than it must between "
                              "its bones and the pose\ngot    {}\nbetter {}",
                              place(problem.tree, row, joint), 2 * shortfall,
                              rounded_string(got(row, joint)), rounded_string(best.rotation)));
    }
  }
}

void round_trip(const IkInput& input, const Target& target) {
  const Problem problem(input);
  const Tree& tree = problem.tree;
  const Grid<Mat3> rotations = run_ik(target, input);
  Grid<Vec3> reached = reference_fk(tree, problem.rest, rotations).positions;
  // Rotations cannot move a root, so each tree is carried to where its root is posed.
  std::vector<Vec3> shifts(tree.size());
  for (int64_t row = 0; row < problem.rows(); ++row) {
    for (const int64_t joint : tree.top_down) {
      const int64_t parent = tree.parents[joint];
      shifts[joint] = parent < 0 ? problem.pose(row, joint) - reached(row, joint) : shifts[parent];
      reached(row, joint) = reached(row, joint) + shifts[joint];
    }
  }
  expect_near("pose", tree, reached, problem.pose,
              round_trip_errors(problem, reference_ik_under(problem, rotations)));
}

void proper_rotations(const IkInput& input, const Target& target) {
  const Tree tree(input.parents);
  const Grid<Mat3> rotations = run_ik(target, input);
  for (int64_t row = 0; row < rotations.rows(); ++row) {
    for (const int64_t joint : tree.top_down) {
      const Mat3& rotation = rotations(row, joint);
      const double error = distance(rotation * transposed(rotation), Mat3{});
      if (error > 2 * drift(input.rest.dtype(), tree.depths[joint])) {
        fail("orthonormal", fmt::format("{}: R R^T is off the identity by {:.3g}\ngot {}",
                                        place(tree, row, joint), error, rounded_string(rotation)));
      }
      if (determinant(rotation) < 0) {
        fail("determinant", fmt::format("{} is a reflection\ngot {}", place(tree, row, joint),
                                        rounded_string(rotation)));
      }
    }
  }
}

}  // namespace sf::kinematic
