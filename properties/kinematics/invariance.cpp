// Checks that IK gives the same for two inputs that pose the same problem. FK needs none: it is
// well conditioned, so matching the reference implies them all.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <functional>

#include <shapefuzz/device.h>

#include "properties/kinematics/checks.h"

namespace sf::kinematic {
namespace {

/// Two runs may err in opposite directions.
Grid<double> between_two_runs(const Problem& problem) {
  Grid<double> bounds = accumulated_errors(problem, reference_ik(problem));
  for (double& bound : bounds) bound *= 2;
  return bounds;
}

/// The given part of a root's rotation, its twist or all of it, must turn with the pose.
IkInput turn_pose(Problem problem, const Grid<Solution>& solutions, const Mat3& rotation) {
  const Tree& tree = problem.tree;
  for (Vec3& position : problem.pose) position = rotation * position;
  for (int64_t joint = 0; joint < tree.size(); ++joint) {
    for (int64_t row = 0; row < problem.rows() && tree.parents[joint] < 0; ++row) {
      const Mat3 turned = rotation * solutions(row, joint).rotation;
      problem.twist(row, joint) =
          twist_of(turned, unit(leading_bone(tree, problem.rest, row, joint)));
      if (tree.children[joint].empty()) problem.leaf_rot(row, tree.leaf_index(joint)) = turned;
    }
  }
  return {.parents = tree.parents,
          .rest = problem.rest.to_array(problem.dtype),
          .pose = problem.pose.to_array(problem.dtype),
          .twist = problem.twist.to_array(problem.dtype),
          .leaf_rot = problem.leaf_rot.to_array(problem.dtype)};
}

/// `wanted`, but with each joint's ancestors moved ahead of it.
std::vector<int64_t> parents_first(const Parents& parents, const std::vector<int64_t>& wanted) {
  std::vector<int64_t> order;
  std::vector<bool> placed(parents.size());
  for (int64_t joint : wanted) {
    const int64_t start = std::ssize(order);
    for (; joint >= 0 && !placed[joint]; joint = parents[joint]) {
      placed[joint] = true;
      order.push_back(joint);
    }
    std::reverse(order.begin() + start, order.end());
  }
  return order;
}

IkInput renumber(const Problem& problem, const std::vector<int64_t>& order) {
  std::vector<int64_t> leaf_order;
  for (const int64_t joint : order) {
    if (problem.tree.children[joint].empty()) leaf_order.push_back(problem.tree.leaf_index(joint));
  }
  return {.parents = renumbered(problem.tree.parents, order),
          .rest = problem.rest.take(order).to_array(problem.dtype),
          .pose = problem.pose.take(order).to_array(problem.dtype),
          .twist = problem.twist.take(order).to_array(problem.dtype),
          .leaf_rot = problem.leaf_rot.take(leaf_order).to_array(problem.dtype)};
}

struct Turned {
  IkInput input;
  Mat3 rotation;
};

Turned draw_turned(Source& src, const Supports& supports) {
  IkInput input = draw_ik_input(src, supports);
  // The simplest is a quarter turn, as no turn would check nothing.
  const Vec3 turn = Vec3{0, 0, 1} + draw_vectors(src, "global_turn", 1, 2)(0, 0);
  return {.input = std::move(input), .rotation = from_quaternion(1, turn)};
}

void describe(const Turned& turned, Description& description) {
  describe(turned.input, description);
  Grid<Mat3> rotation(1, 1);
  rotation(0, 0) = turned.rotation;
  description.array("turned by", rotation.to_array(f64)[0][0]);
}

/// Turning the whole pose turns the roots and changes nothing else.
void global_rotation(const Turned& turned, const Target& target) {
  const Problem problem(turned.input);
  const Grid<Solution> solutions = reference_ik(problem);
  const IkInput other = turn_pose(problem, solutions, turned.rotation);
  Grid<Mat3> want = run_ik(target, turned.input);
  for (int64_t row = 0; row < problem.rows(); ++row) {
    for (int64_t joint = 0; joint < problem.tree.size(); ++joint) {
      if (problem.tree.parents[joint] < 0) want(row, joint) = turned.rotation * want(row, joint);
    }
  }
  // The turn may fold a root's bone back, or unfold it, so each input has its own conditioning.
  Grid<double> bounds = between_two_runs(Problem(other));
  std::ranges::transform(bounds, accumulated_errors(problem, solutions), bounds.begin(),
                         std::plus());
  expect_near("turned", problem.tree, run_ik(target, other), want, bounds);
}

struct Renumbered {
  IkInput input;
  /// Joint `order[i]` becomes joint `i`.
  std::vector<int64_t> order;
};

Renumbered draw_renumbered(Source& src, const Supports& supports) {
  IkInput input = draw_ik_input(src, supports);
  std::vector<int64_t> order = src.permutation("renumbering", std::ssize(input.parents));
  // So that the simplest order is a change too.
  std::ranges::reverse(order);
  if (!supports.any_numbering) order = parents_first(input.parents, order);
  return {.input = std::move(input), .order = std::move(order)};
}

void describe(const Renumbered& change, Description& description) {
  describe(change.input, description);
  description.text("new order", fmt::format("[{}]", fmt::join(change.order, ",")));
  description.remark(
      "new parents",
      fmt::format("[{}]", fmt::join(renumbered(change.input.parents, change.order), ",")));
}

void renumbering(const Renumbered& change, const Target& target) {
  const Problem problem(change.input);
  const IkInput other = renumber(problem, change.order);
  const Grid<Mat3> want = run_ik(target, change.input).take(change.order);
  expect_near("renumbered", Tree(other.parents), run_ik(target, other), want,
              between_two_runs(problem).take(change.order));
}

struct OneRow {
  IkInput input;
  int64_t row = 0;
};

OneRow draw_one_row(Source& src, Supports supports) {
  supports.empty_batch = false;
  IkInput input = draw_ik_input(src, supports);
  const int64_t row = src.integer("row", 0, input.rest.size(0) - 1);
  return {.input = std::move(input), .row = row};
}

void describe(const OneRow& chosen, Description& description) {
  describe(chosen.input, description);
  description.text("alone", fmt::format("row {}, as row 0", chosen.row));
}

/// A row gives the same alone as among others.
void batch_independent(const OneRow& chosen, const Target& target) {
  const auto only_row = [&](const Array& array) { return array.narrow(0, chosen.row, 1).copy(); };
  const IkInput alone = with_each(chosen.input, only_row);
  const Problem problem(alone);
  const Grid<Mat3> together(only_row(run_ik(target, chosen.input).to_array(f64)));
  expect_near("in_batch", problem.tree, together, run_ik(target, alone), between_two_runs(problem));
}

/// Views give the same as their contiguous copies.
void layout_independent(const IkInput& input, const Target& target) {
  const Problem problem(input);
  const Grid<Mat3> want =
      run_ik(target, with_each(input, [](const Array& array) { return array.copy(); }));
  expect_near("as_view", problem.tree, run_ik(target, input), want, between_two_runs(problem));
}

}  // namespace

void ik_matches_cpu(const IkInput& input, const Target& target) {
  const Problem problem(input);
  const Grid<Mat3> want = on_cpu([&] { return run_ik(target, input); });
  expect_near("on_device", problem.tree, run_ik(target, input), want, between_two_runs(problem));
}

void fk_matches_cpu(const FkInput& input, const Target& target) {
  const Tree tree(input.parents);
  const Grid<Vec3> rest(input.rest);
  Grid<double> bounds = fk_errors(tree, input.rest.dtype(), rest,
                                  reference_fk(tree, rest, Grid<Mat3>(input.rotations)));
  for (double& bound : bounds) bound *= 2;
  const FkOutput want = on_cpu([&] { return run_fk(target, input); });
  expect_near("on_device", tree, Grid<Vec3>(run_fk(target, input).positions),
              Grid<Vec3>(want.positions), bounds);
}

void add_invariance_checks(ContractBuilder& to) {
  to.add("global_rotation", draw_turned, global_rotation, /*cost=*/2);
  to.add("renumbering", draw_renumbered, renumbering, /*cost=*/2);
  to.add("batch_independent", draw_one_row, batch_independent, /*cost=*/2);
  if (to.target.supports.layouts)
    to.add("layout_independent", draw_ik_input, layout_independent, /*cost=*/2);
}

}  // namespace sf::kinematic
