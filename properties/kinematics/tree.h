// What follows from a valid list of parents.
#pragma once

#include <string>

#include "properties/kinematics/inputs.h"

namespace sf::kinematic {

struct Tree {
  explicit Tree(Parents parent_list);

  int64_t size() const { return std::ssize(parents); }
  /// The place of a leaf in `leaves`.
  int64_t leaf_index(int64_t joint) const;
  /// "joint 2 (depth 1, 3 children)"
  std::string name(int64_t joint) const;

  Parents parents;
  std::vector<std::vector<int64_t>> children;
  /// 0 at a root.
  std::vector<int64_t> depths;
  /// Every joint, each after its parent.
  std::vector<int64_t> top_down;
  std::vector<int64_t> leaves;
};

/// The same tree, in which joint `order[i]` has become joint `i`.
Parents renumbered(const Parents& parents, const std::vector<int64_t>& order);

}  // namespace sf::kinematic
