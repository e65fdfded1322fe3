// A tree as levels, and the indexing that goes with them.
#pragma once

#include <ATen/core/Tensor.h>

#include <vector>

#include <shapefuzz/kinematics.h>

namespace sf::kinematic::aten {

using Indices = std::vector<int64_t>;

struct Hierarchy {
  Parents parents;
  std::vector<Indices> children;
  /// The roots, their children, and so on. Each level is in ascending order, as are the leaves.
  std::vector<Indices> levels;
  Indices leaves;
};

/// Refuses parents that are no forest.
Hierarchy hierarchy_of(const Parents& parents);

at::Tensor index_tensor(const Indices& indices, at::Device device);
/// The given joints of a tensor of [B,J,...].
at::Tensor take(const at::Tensor& tensor, const Indices& joints);
/// Joins parts that together hold the joints of `order`, and puts those in the order of their
/// numbers.
at::Tensor assemble(const std::vector<at::Tensor>& parts, const Indices& order);
/// For each of `joints`, the place of its parent in `above`. That of a root is 0.
Indices parent_places(const Hierarchy& tree, const Indices& joints, const Indices& above);
/// From each joint's parent to the joint; zero at a root.
at::Tensor bones_of(const Hierarchy& tree, const at::Tensor& positions);

}  // namespace sf::kinematic::aten
