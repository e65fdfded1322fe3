// A forest, cut into the pieces that can be solved side by side.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include <shapefuzz/kernel/kinematics.h>

namespace sf::kernel {

/// Joints with one child each, and then one leaf or one fork: a joint with several children.
struct Branch {
  /// The fork that it hangs from; -1 if it starts at a root.
  int32_t parent;
  /// Its part of `joints`, from the top down.
  int32_t begin;
  int32_t end;
  /// The number among the leaves of its last joint; -1 if that is a fork.
  int32_t leaf;
  /// The branches that hang from it.
  int32_t first_child;
  int32_t end_child;
};

struct Skeleton {
  /// Refuses parents that are no forest.
  Skeleton(std::string_view call, JointParents parents);

  /// Breadth first.
  std::vector<Branch> branches;
  std::vector<int32_t> joints;
  /// The branches that end in a fork.
  std::vector<int32_t> forks;
  /// The end in `branches` of those at roots, of their children, and so on.
  std::vector<int32_t> generation_ends;
  int32_t leaves = 0;
};

/// A skeleton's tables, in the memory of the device that reads them.
struct SkeletonTables {
  const Branch* branches;
  const int32_t* joints;
};

}  // namespace sf::kernel
