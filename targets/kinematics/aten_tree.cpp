#include "targets/kinematics/aten_tree.h"

#include <ATen/ops/cat.h>
#include <ATen/ops/tensor.h>

#include <algorithm>

namespace sf::kinematic::aten {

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

Indices parent_places(const Hierarchy& tree, const Indices& joints, const Indices& above) {
  Indices places;
  for (const int64_t joint : joints) {
    const int64_t parent = tree.parents[joint];
    places.push_back(parent < 0 ? 0 : std::ranges::find(above, parent) - above.begin());
  }
  return places;
}

at::Tensor bones_of(const Hierarchy& tree, const at::Tensor& positions) {
  Indices starts = tree.parents;
  for (const int64_t root : tree.levels[0]) starts[root] = root;
  return positions.sub(take(positions, starts));
}

}  // namespace sf::kinematic::aten
