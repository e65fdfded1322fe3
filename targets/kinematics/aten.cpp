#include "targets/kinematics/aten.h"

#include <ATen/TensorOperators.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/eye.h>
#include <ATen/ops/tensor.h>

#include <algorithm>

namespace sf::kinematic::aten {
namespace {

/// For each of `joints`, the place of its parent in `above`. That of a root is 0.
Indices parent_places(const Hierarchy& tree, const Indices& joints, const Indices& above) {
  Indices places;
  for (const int64_t joint : joints) {
    const int64_t parent = tree.parents[joint];
    places.push_back(parent < 0 ? 0 : std::ranges::find(above, parent) - above.begin());
  }
  return places;
}

/// From each joint's parent to the joint; zero at a root.
at::Tensor bones_of(const Hierarchy& tree, const at::Tensor& positions) {
  Indices starts = tree.parents;
  for (const int64_t root : tree.levels[0]) starts[root] = root;
  return positions.sub(take(positions, starts));
}

void check_like_rest(const char* name, const at::Tensor& tensor, at::IntArrayRef shape,
                     const at::Tensor& rest) {
  TORCH_CHECK(tensor.sizes() == shape, "kinematics: ", name, " has shape ", tensor.sizes(),
              " but must have ", shape);
  TORCH_CHECK(tensor.dtype() == rest.dtype(), "kinematics: ", name, " is ", tensor.dtype(),
              " but rest is ", rest.dtype());
}

void check_rest(const at::Tensor& rest, int64_t joints) {
  TORCH_CHECK(rest.dim() == 3 && rest.size(1) == joints && rest.size(2) == 3,
              "kinematics: rest has shape ", rest.sizes(), " but must have [B, ", joints, ", 3]");
  TORCH_CHECK(rest.scalar_type() == at::kFloat || rest.scalar_type() == at::kDouble,
              "kinematics: rest is ", rest.dtype(), " but must be float or double");
}

void append(Indices& to, const Indices& more) { to.insert(to.end(), more.begin(), more.end()); }

/// Joints that are no leaves, by how they are solved.
struct Inner {
  /// With one child.
  Indices limbs;
  /// With several.
  Indices forks;
};

Inner inner_of(const Hierarchy& tree, const Indices& joints) {
  Inner inner;
  for (const int64_t joint : joints) {
    if (tree.children[joint].size() == 1) inner.limbs.push_back(joint);
    if (tree.children[joint].size() > 1) inner.forks.push_back(joint);
  }
  return inner;
}

/// All that does not wait for a parent, for the whole tree at once and in the order of its levels.
struct Prepared {
  Limbs limbs;
  /// In the world's frame.
  at::Tensor fork_orientations;
};

at::Tensor fit_forks(const Hierarchy& tree, const Indices& forks, const at::Tensor& bones,
                     const at::Tensor& posed) {
  Indices children;
  Indices owners;
  for (int64_t place = 0; place < std::ssize(forks); ++place) {
    append(children, tree.children[forks[place]]);
    owners.resize(children.size(), place);
  }
  const at::Tensor products =
      take(posed, children).unsqueeze(3) * take(bones, children).unsqueeze(2);
  const at::Tensor zeros = bones.new_zeros({bones.size(0), std::ssize(forks), 3, 3});
  return best_rotation(zeros.index_add(1, index_tensor(owners, bones.device()), products));
}

Prepared prepare(const Hierarchy& tree, const IkTensors& input) {
  Indices top_down;
  for (const Indices& level : tree.levels) append(top_down, level);
  const Inner inner = inner_of(tree, top_down);
  const at::Tensor bones = bones_of(tree, input.rest);
  const at::Tensor posed = bones_of(tree, input.pose);
  Prepared prepared;
  if (!inner.limbs.empty()) {
    Indices ends;
    for (const int64_t joint : inner.limbs) ends.push_back(tree.children[joint][0]);
    prepared.limbs =
        prepare_limbs(take(bones, ends), take(posed, ends), take(input.twist, inner.limbs));
  }
  if (!inner.forks.empty()) prepared.fork_orientations = fit_forks(tree, inner.forks, bones, posed);
  return prepared;
}

}  // namespace

Hierarchy hierarchy_of(const Parents& parents) {
  const int64_t count = std::ssize(parents);
  TORCH_CHECK(count > 0, "kinematics: parents is empty; a tree needs a joint");
  Hierarchy tree{.parents = parents, .children = std::vector<Indices>(count)};
  Indices level;
  for (int64_t joint = 0; joint < count; ++joint) {
    const int64_t parent = parents[joint];
    TORCH_CHECK(parent >= -1 && parent < count, "kinematics: joint ", joint, " has parent ", parent,
                ", which is not in -1..", count - 1);
    (parent < 0 ? level : tree.children[parent]).push_back(joint);
  }
  int64_t reached = 0;
  while (!level.empty()) {
    Indices next;
    for (const int64_t joint : level) {
      next.insert(next.end(), tree.children[joint].begin(), tree.children[joint].end());
    }
    std::ranges::sort(next);
    reached += std::ssize(level);
    tree.levels.push_back(std::move(level));
    level = std::move(next);
  }
  TORCH_CHECK(reached == count, "kinematics: parents has a cycle; ", count - reached, " of ", count,
              " joints lead to no root");
  for (int64_t joint = 0; joint < count; ++joint) {
    if (tree.children[joint].empty()) tree.leaves.push_back(joint);
  }
  return tree;
}

at::Tensor index_tensor(const Indices& indices, at::Device device) {
  return at::tensor(indices, at::TensorOptions(at::kLong).device(device));
}

at::Tensor take(const at::Tensor& tensor, const Indices& joints) {
  return tensor.index_select(1, index_tensor(joints, tensor.device()));
}

at::Tensor assemble(const std::vector<at::Tensor>& parts, const Indices& order) {
  Indices places(order.size());
  for (int64_t place = 0; place < std::ssize(order); ++place) places[order[place]] = place;
  return take(at::cat(parts, 1), places);
}

PosedTensors fk(const FkTensors& input) {
  const Hierarchy tree = hierarchy_of(input.parents);
  const int64_t joints = std::ssize(input.parents);
  check_rest(input.rest, joints);
  check_like_rest("rotations", input.rotations, {input.rest.size(0), joints, 3, 3}, input.rest);

  const at::Tensor bones = bones_of(tree, input.rest).unsqueeze(3);
  Indices order = tree.levels[0];
  std::vector<at::Tensor> positions = {take(input.rest, order)};
  std::vector<at::Tensor> orientations = {take(input.rotations, order)};
  for (size_t depth = 1; depth < tree.levels.size(); ++depth) {
    const Indices& level = tree.levels[depth];
    const Indices parents = parent_places(tree, level, tree.levels[depth - 1]);
    const at::Tensor above = take(orientations.back(), parents);
    const at::Tensor steps = above.matmul(take(bones, level)).squeeze(3);
    positions.push_back(take(positions.back(), parents) + steps);
    orientations.push_back(above.matmul(take(input.rotations, level)));
    append(order, level);
  }
  return {.positions = assemble(positions, order), .orientations = assemble(orientations, order)};
}

at::Tensor ik(const IkTensors& input) {
  const Hierarchy tree = hierarchy_of(input.parents);
  const int64_t joints = std::ssize(input.parents);
  check_rest(input.rest, joints);
  const int64_t batch = input.rest.size(0);
  check_like_rest("pose", input.pose, {batch, joints, 3}, input.rest);
  check_like_rest("twist", input.twist, {batch, joints, 2}, input.rest);
  check_like_rest("leaf_rot", input.leaf_rot, {batch, std::ssize(tree.leaves), 3, 3}, input.rest);

  const Prepared prepared = prepare(tree, input);
  std::vector<at::Tensor> rotations = {input.leaf_rot};
  Indices order = tree.leaves;
  // The inner joints of the level above, and their orientations. Above the roots is the world.
  Indices upper;
  at::Tensor frames = at::eye(3, input.rest.options()).expand({batch, 1, 3, 3});
  int64_t limbs_done = 0;
  int64_t forks_done = 0;
  // The deepest level holds only leaves.
  for (size_t depth = 0; depth + 1 < tree.levels.size(); ++depth) {
    const auto [limbs, forks] = inner_of(tree, tree.levels[depth]);
    std::vector<at::Tensor> orientations;
    if (!limbs.empty()) {
      const at::Tensor above = take(frames, parent_places(tree, limbs, upper));
      rotations.push_back(
          twist_and_swing(prepared.limbs.narrow(limbs_done, std::ssize(limbs)), above));
      orientations.push_back(above.matmul(rotations.back()));
      limbs_done += std::ssize(limbs);
    }
    if (!forks.empty()) {
      const at::Tensor above = take(frames, parent_places(tree, forks, upper));
      orientations.push_back(prepared.fork_orientations.narrow(1, forks_done, std::ssize(forks)));
      rotations.push_back(above.mT().matmul(orientations.back()));
      forks_done += std::ssize(forks);
    }
    frames = at::cat(orientations, 1);
    upper = limbs;
    append(upper, forks);
    append(order, upper);
  }
  return assemble(rotations, order);
}

Supports supports() {
  return {.forests = true,
          .any_numbering = true,
          .unreachable_poses = true,
          .scaled_twists = true,
          .empty_batch = true,
          .orientations = true};
}

SHAPEFUZZ_TARGET("kinematics/aten", kinematics({.ik = ik, .fk = fk}, supports()));

}  // namespace sf::kinematic::aten
