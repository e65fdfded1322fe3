#include "properties/kinematics/tree.h"

#include <fmt/format.h>

#include <algorithm>

namespace sf::kinematic {

Tree::Tree(Parents parent_list)
    : parents(std::move(parent_list)), children(parents.size()), depths(parents.size()) {
  for (int64_t joint = 0; joint < size(); ++joint) {
    (parents[joint] < 0 ? top_down : children[parents[joint]]).push_back(joint);
  }
  for (size_t next = 0; next < top_down.size(); ++next) {
    const int64_t joint = top_down[next];
    for (const int64_t child : children[joint]) {
      depths[child] = depths[joint] + 1;
      top_down.push_back(child);
    }
  }
  for (int64_t joint = 0; joint < size(); ++joint) {
    if (children[joint].empty()) leaves.push_back(joint);
  }
}

int64_t Tree::leaf_index(int64_t joint) const {
  return std::ranges::lower_bound(leaves, joint) - leaves.begin();
}

std::string Tree::name(int64_t joint) const {
  const size_t count = children[joint].size();
  return fmt::format("joint {} (depth {}, {} {})", joint, depths[joint], count,
                     count == 1 ? "child" : "children");
}

Parents renumbered(const Parents& parents, const std::vector<int64_t>& order) {
  std::vector<int64_t> numbers(order.size());
  for (int64_t number = 0; number < std::ssize(order); ++number) numbers[order[number]] = number;
  Parents result;
  result.reserve(order.size());
  for (const int64_t joint : order) {
    result.push_back(parents[joint] < 0 ? -1 : numbers[parents[joint]]);
  }
  return result;
}

}  // namespace sf::kinematic
