// Deep faults in FK by doubling, and in IK by blocks of rows.
#include <ATen/ops/cat.h>
#include <ATen/ops/eye.h>

#include <algorithm>

#include "targets/kinematics/aten.h"

namespace sf::kinematic {
namespace {

/// With few rows, a deep tree leaves each level too little work. Doubles keep the products exact
/// enough in another order, so it takes f32 alone.
bool wants_doubling(const aten::Hierarchy& tree, const at::Tensor& rest) {
  return tree.levels.size() >= 24 && tree.leaves.size() > 1 && rest.scalar_type() == at::kFloat &&
         rest.size(0) >= 1 && rest.size(0) <= 4;
}

// Fault: the rounds are counted from the bones of the longest path, which has one joint more.
// Needs f32, 1 to 4 rows, at least 2 leaves, exactly 2^k + 1 levels with k >= 5, and above a
// deepest joint a root that turns or rests away from the origin.
PosedTensors fk_by_doubling(const FkTensors& input) {
  const aten::Hierarchy tree = aten::hierarchy_of(input.parents);
  if (!wants_doubling(tree, input.rest)) return aten::fk(input);
  const int64_t rows = input.rest.size(0);
  const int64_t joints = std::ssize(input.parents);
  // The world is one more joint, at the origin, above the roots and above itself.
  aten::Indices above = input.parents;
  above.push_back(joints);
  std::ranges::replace(above, int64_t{-1}, joints);
  const at::Tensor wide = input.rest.to(at::kDouble);
  const at::Tensor rest = at::cat({wide, wide.new_zeros({rows, 1, 3})}, 1);
  const at::Tensor world = at::eye(3, wide.options()).expand({rows, 1, 3, 3});
  at::Tensor turns = at::cat({input.rotations.to(at::kDouble), world}, 1);
  at::Tensor shifts = rest.sub(aten::take(rest, above)).unsqueeze(3);
  const int64_t depth = std::ssize(tree.levels) - 1;
  for (int64_t span = 1; span < depth; span *= 2) {
    const at::Tensor upper = aten::take(turns, above);
    shifts = aten::take(shifts, above).add(upper.matmul(shifts));
    turns = upper.matmul(turns);
    const aten::Indices before = above;
    for (int64_t& joint : above) joint = before[joint];
  }
  return {.positions = shifts.squeeze(3).narrow(1, 0, joints).to(at::kFloat),
          .orientations = turns.narrow(1, 0, joints).to(at::kFloat)};
}

SHAPEFUZZ_TARGET("deep/doubling_rounds",
                 kinematics({.ik = aten::ik, .fk = fk_by_doubling}, aten::supports())
                     .only({"fk_matches_reference"}));

constexpr int64_t block_rows = 32;

/// Gives dense blocks of rows, and gathers those of a strided tensor once.
class StagedRows {
 public:
  explicit StagedRows(const at::Tensor& source) : source_(source) {}

  at::Tensor starting_at(int64_t first) {
    if (source_.is_contiguous()) return source_.narrow(0, first, block_rows);
    if (block_ != first / block_rows) {
      block_ = first / block_rows;
      staged_ = source_.narrow(0, first, block_rows).contiguous();
    }
    return staged_;
  }

 private:
  at::Tensor source_;
  at::Tensor staged_;
  int64_t block_ = -1;
};

// Fault: the last block is moved back to be whole, and so has the number of the block before it,
// whose staged rows it gets. Needs at least 16 joints, over 64 rows and no multiple of 32, and a
// `leaf_rot` that is not contiguous and differs between the rows.
at::Tensor ik_in_blocks(const IkTensors& input) {
  const int64_t rows = input.rest.size(0);
  if (input.parents.size() < 16 || rows <= 2 * block_rows) return aten::ik(input);
  StagedRows leaf_rot(input.leaf_rot);
  std::vector<at::Tensor> blocks;
  for (int64_t done = 0; done < rows; done += block_rows) {
    const int64_t first = std::min(done, rows - block_rows);
    const at::Tensor solved = aten::ik({.parents = input.parents,
                                        .rest = input.rest.narrow(0, first, block_rows),
                                        .pose = input.pose.narrow(0, first, block_rows),
                                        .twist = input.twist.narrow(0, first, block_rows),
                                        .leaf_rot = leaf_rot.starting_at(first)});
    blocks.push_back(solved.narrow(0, done - first, block_rows - (done - first)));
  }
  return at::cat(blocks);
}

SHAPEFUZZ_TARGET("deep/staged_block",
                 kinematics({.ik = ik_in_blocks}, aten::supports()).only({"matches_reference"}));

}  // namespace
}  // namespace sf::kinematic
