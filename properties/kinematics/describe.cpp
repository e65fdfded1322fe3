// How a finding shows an input and its tree.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "properties/kinematics/generator.h"

namespace sf::kinematic {
namespace {

constexpr size_t max_joints_shown = 48;

bool is_stray(int64_t parent, const Parents& parents) {
  return parent < -1 || parent >= std::ssize(parents);
}

/// Those on a cycle, and those whose parent is no joint.
std::vector<int64_t> joints_at_fault(const Parents& parents) {
  std::vector<int64_t> joints;
  for (int64_t joint = 0; joint < std::ssize(parents); ++joint) {
    int64_t above = parents[joint];
    for (size_t step = 0; step < parents.size(); ++step) {
      if (above == joint || above == -1 || is_stray(above, parents)) break;
      above = parents[above];
    }
    if (above == joint || is_stray(parents[joint], parents)) joints.push_back(joint);
  }
  return joints;
}

/// The place in the picture of each joint that gets one: those at fault, then from the roots down.
std::map<int64_t, int64_t> places_of(const Tree& tree, std::vector<int64_t> wanted) {
  wanted.insert(wanted.end(), tree.top_down.begin(), tree.top_down.end());
  // No root leads to the joints below a cycle.
  for (int64_t joint = 0; joint < tree.size(); ++joint) wanted.push_back(joint);
  std::map<int64_t, int64_t> places;
  for (const int64_t joint : wanted) {
    if (places.size() < max_joints_shown) places[joint] = 0;
  }
  int64_t next = 0;
  for (auto& [joint, place] : places) place = next++;
  return places;
}

/// Marks the leaves or, if the parents are invalid, the joints at fault.
Picture picture_of(const Parents& parents) {
  Parents rooted = parents;
  std::ranges::replace_if(rooted, [&](int64_t parent) { return is_stray(parent, parents); }, -1);
  const Tree tree(rooted);
  const std::vector<int64_t> at_fault = joints_at_fault(parents);
  const std::vector<int64_t>& marked = at_fault.empty() ? tree.leaves : at_fault;
  const std::map<int64_t, int64_t> places = places_of(tree, at_fault);

  Picture picture{.caption = at_fault.empty() ? "The joints, with the leaves marked."
                                              : "The joints, with those at fault marked."};
  for (const auto& [joint, place] : places) {
    picture.nodes.push_back({std::to_string(joint), std::ranges::binary_search(marked, joint)});
  }
  for (const auto& [joint, place] : places) {
    const int64_t parent = parents[joint];
    if (is_stray(parent, parents)) {
      picture.edges.push_back({.from = std::ssize(picture.nodes), .to = place, .cut = true});
      picture.nodes.push_back({fmt::format("no joint {}", parent)});
    } else if (places.contains(parent)) {
      picture.edges.push_back({.from = places.at(parent), .to = place});
    }
  }
  if (places.size() < parents.size()) {
    picture.caption += fmt::format(" The top {} of {} joints.", places.size(), parents.size());
  }
  return picture;
}

/// The parents may be invalid, and then have no leaves to speak of.
void describe_tree(const Parents& parents, Description& description) {
  description.draw(picture_of(parents));
  description.text("parents", fmt::format("[{}]", fmt::join(parents, ",")));
  const auto is_stray = [&](int64_t parent) { return parent >= std::ssize(parents); };
  if (parents.size() < 3 || std::ranges::any_of(parents, is_stray)) return;
  const Tree tree(parents);
  if (tree.top_down.size() < parents.size()) return;
  std::map<int64_t, std::vector<int64_t>> by_depth;
  for (const int64_t leaf : tree.leaves) by_depth[tree.depths[leaf]].push_back(leaf);
  std::vector<std::string> levels;
  levels.reserve(by_depth.size());
  for (const auto& [depth, leaves] : by_depth) {
    levels.push_back(fmt::format("{{{}}} at depth {}", fmt::join(leaves, ","), depth));
  }
  description.remark("leaves", fmt::format("{}", fmt::join(levels, ", ")));
}

}  // namespace

void describe(const FkInput& input, Description& description) {
  describe_tree(input.parents, description);
  description.array("rest", input.rest, input.rest.rank() == 3 ? "B J" : "");
  description.array("rotations", input.rotations, input.rotations.rank() == 4 ? "B J" : "");
}

void describe(const IkInput& input, Description& description) {
  describe_tree(input.parents, description);
  description.array("rest", input.rest, input.rest.rank() == 3 ? "B J" : "");
  description.array("pose", input.pose, input.pose.rank() == 3 ? "B J" : "");
  description.array("twist", input.twist, input.twist.rank() == 3 ? "B J" : "");
  description.array("leaf_rot", input.leaf_rot, input.leaf_rot.rank() == 4 ? "B L" : "");
}

}  // namespace sf::kinematic
