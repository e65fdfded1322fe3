// Deep faults in FK and IK.
#include <algorithm>
#include <array>

#include "targets/kinematics/aten.h"

namespace sf::kinematic {
namespace {

using aten::Indices;

/// The orientations of this many joints stay in the cache while a row is posed.
constexpr int64_t window = 32;
using Matrix = std::array<float, 9>;

bool fits_window(const Parents& parents) {
  for (int64_t joint = 0; joint < std::ssize(parents); ++joint) {
    const int64_t parent = parents[joint];
    if (parent >= joint) return false;
    if (parent >= 0 && joint - parent > window) return false;
  }
  return true;
}

void multiply(const Matrix& a, const float* b, Matrix& product) {
  for (int row = 0; row < 9; row += 3) {
    for (int column = 0; column < 3; ++column) {
      product[row + column] =
          (a[row] * b[column]) + (a[row + 1] * b[3 + column]) + (a[row + 2] * b[6 + column]);
    }
  }
}

void pose_row(const Parents& parents, const float* rest, const float* rotations, float* positions,
              float* orientations) {
  std::array<Matrix, window> recent{};
  for (int64_t joint = 0; joint < std::ssize(parents); ++joint) {
    const int64_t parent = parents[joint];
    Matrix& own = recent[joint % window];
    if (parent < 0) {
      std::copy_n(rest + (3 * joint), 3, positions + (3 * joint));
      std::copy_n(rotations + (9 * joint), 9, own.begin());
    } else {
      const Matrix& above = recent[parent % window];
      for (int64_t axis = 0; axis < 3; ++axis) {
        float step = 0;
        for (int64_t k = 0; k < 3; ++k) {
          step += above[(3 * axis) + k] * (rest[(3 * joint) + k] - rest[(3 * parent) + k]);
        }
        positions[(3 * joint) + axis] = positions[(3 * parent) + axis] + step;
      }
      multiply(above, rotations + (9 * joint), own);
    }
    std::ranges::copy(own, orientations + (9 * joint));
  }
}

// Fault: a joint takes the slot of a parent that lies a whole window back, so the product
// overwrites its own operand. Needs f32, at least 8 rows, contiguous inputs, parents numbered
// first, and a farthest parent exactly 32 joints before its child.
PosedTensors fk_in_window(const FkTensors& input) {
  const at::Tensor& rest = input.rest;
  const at::Tensor& rotations = input.rotations;
  if (!rest.is_cpu() || rest.scalar_type() != at::kFloat || rest.size(0) < 8 ||
      !rest.is_contiguous() || !rotations.is_contiguous() || !fits_window(input.parents)) {
    return aten::fk(input);
  }
  PosedTensors posed{.positions = rest.new_empty(rest.sizes()),
                     .orientations = rest.new_empty(rotations.sizes())};
  for (int64_t row = 0; row < rest.size(0); ++row) {
    const int64_t first = row * rest.size(1);
    pose_row(input.parents, rest.const_data_ptr<float>() + (3 * first),
             rotations.const_data_ptr<float>() + (9 * first),
             posed.positions.mutable_data_ptr<float>() + (3 * first),
             posed.orientations.mutable_data_ptr<float>() + (9 * first));
  }
  return posed;
}

SHAPEFUZZ_TARGET("deep/parent_window",
                 kinematics({.ik = aten::ik, .fk = fk_in_window}, aten::supports())
                     .only({"fk_matches_reference"}));

/// One tree of a forest, with its joints numbered level by level.
struct Part {
  Indices joints;
  Parents parents;
  /// The place of each of its leaves among those of the forest.
  Indices leaves;
};

Part part_under(const aten::Hierarchy& forest, int64_t root) {
  Part part{.joints = {root}, .parents = {-1}};
  for (int64_t place = 0; place < std::ssize(part.joints); ++place) {
    const int64_t joint = part.joints[place];
    if (forest.children[joint].empty()) {
      part.leaves.push_back(std::ranges::lower_bound(forest.leaves, joint) - forest.leaves.begin());
    }
    for (const int64_t child : forest.children[joint]) {
      part.joints.push_back(child);
      part.parents.push_back(place);
    }
  }
  return part;
}

/// A long run of neighbours needs no copy.
at::Tensor take_leaves(const at::Tensor& leaf_rot, const Indices& leaves) {
  const int64_t count = std::ssize(leaves);
  if (count >= 8 && leaf_rot.is_contiguous() && leaves.back() - leaves.front() + 1 == count) {
    return leaf_rot.narrow(1, leaves.front(), count);
  }
  return aten::take(leaf_rot, leaves);
}

// Fault: a list of leaves is taken for a run by its two ends, although it is not sorted.
// Needs a forest, a contiguous `leaf_rot`, and a tree of at least 8 leaves whose order by level
// has the ends of a run and is none.
at::Tensor ik_tree_by_tree(const IkTensors& input) {
  if (std::ranges::count(input.parents, -1) < 2) return aten::ik(input);
  const aten::Hierarchy forest = aten::hierarchy_of(input.parents);
  std::vector<at::Tensor> rotations;
  Indices order;
  for (const int64_t root : forest.levels[0]) {
    const Part part = part_under(forest, root);
    rotations.push_back(aten::ik({.parents = part.parents,
                                  .rest = aten::take(input.rest, part.joints),
                                  .pose = aten::take(input.pose, part.joints),
                                  .twist = aten::take(input.twist, part.joints),
                                  .leaf_rot = take_leaves(input.leaf_rot, part.leaves)}));
    order.insert(order.end(), part.joints.begin(), part.joints.end());
  }
  return aten::assemble(rotations, order);
}

SHAPEFUZZ_TARGET("deep/leaf_run",
                 kinematics({.ik = ik_tree_by_tree}, aten::supports()).only({"matches_reference"}));

}  // namespace
}  // namespace sf::kinematic
