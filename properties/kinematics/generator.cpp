#include "properties/kinematics/generator.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "properties/kinematics/arguments.h"
#include "properties/kinematics/features.h"
#include "properties/kinematics/joints.h"
#include "properties/kinematics/picture.h"
#include "properties/kinematics/reference.h"

namespace sf::kinematic {
namespace {

enum class Distortion : uint8_t { stretched, mirrored, zeroed, noisy };

/// Makes a pose that no rotations reach, as an estimate from an image is.
Distortion distort(Source& src, Grid<Vec3>& pose, double scale) {
  const auto kind =
      static_cast<Distortion>(src.choice("kind", {"stretched", "mirrored", "zeroed", "noisy"}));
  if (kind == Distortion::stretched) {
    for (Vec3& position : pose) position = 2 * position;
  } else if (kind == Distortion::mirrored) {
    for (Vec3& position : pose) position.x = -position.x;
  } else if (kind == Distortion::zeroed) {
    const int64_t kept = pose.joints() - src.integer("last", 1, pose.joints());
    for (int64_t row = 0; row < pose.rows(); ++row) {
      for (int64_t joint = kept; joint < pose.joints(); ++joint) pose(row, joint) = {};
    }
  } else {
    const Grid<Vec3> noise(
        src.array("noise", f64, {pose.rows(), pose.joints(), 3}, Values::between(-2.0, 2.0)));
    std::ranges::transform(pose, noise, pose.begin(),
                           [&](Vec3 position, Vec3 by) { return position + scale * by; });
  }
  return kind;
}

Grid<Vec3> draw_pose(Source& src, const Motion& motion, const Supports& supports) {
  Grid<Vec3> pose = reference_fk(motion.tree, motion.rest, motion.rotations).positions;
  const Grid<Vec3> shift = draw_vectors(src, "shift", pose.rows(), 4);
  for (int64_t row = 0; row < pose.rows(); ++row) {
    for (int64_t joint = 0; joint < pose.joints(); ++joint) {
      pose(row, joint) = pose(row, joint) + motion.scale * shift(row, 0);
    }
  }
  const auto draw_distortion = [&](Source& part) { return distort(part, pose, motion.scale); };
  const bool distorted = supports.unreachable_poses && src.option("distortion", draw_distortion);
  src.note("distorted", distorted ? 1 : 0);
  src.note("zero_joint", std::ranges::count(pose, Vec3{}) > 0 ? 1 : 0);
  return pose;
}

/// The twists that the motion has, so that IK meets the very swings that were drawn. Joints that
/// should ignore their twist get one too.
Grid<Angle> draw_twists(Source& src, const Motion& motion, const Supports& supports) {
  const auto draw_length = [](Source& part) { return part.real("", 0.25, 4); };
  const double size =
      supports.scaled_twists ? src.option("twist_length", draw_length).value_or(1) : 1;
  Grid<Angle> twists(motion.rest.rows(), motion.tree.size());
  for (int64_t row = 0; row < twists.rows(); ++row) {
    for (int64_t joint = 0; joint < twists.joints(); ++joint) {
      const Vec3 axis = unit(leading_bone(motion.tree, motion.rest, row, joint));
      const Angle twist = twist_of(motion.rotations(row, joint), axis);
      twists(row, joint) = {size * twist.cos, size * twist.sin};
    }
  }
  return twists;
}

template <class Input>
Input draw_layouts(Source& src, Input input, const Motion& motion, const Supports& supports) {
  const auto arrays = tensors_of(input);
  if (supports.layouts) {
    for (size_t index = 0; index < arrays.size(); ++index) {
      Array& array = *arrays[index];
      array = array.copy(src.layout(std::string(names_of<Input>[index]) + "_layout", array.rank()));
    }
    if (motion.shared_rest && motion.rest.rows() > 0) {
      input.rest = input.rest.narrow(0, 0, 1).expand(input.rest.shape());
    }
  }
  const auto is_view = [](Array* array) { return !array->is_contiguous() || array->offset() != 0; };
  src.note("view", std::ranges::any_of(arrays, is_view) ? 1 : 0);
  return input;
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

FkInput draw_fk_input(Source& src, const Supports& supports) {
  const Motion motion = draw_motion(src, supports);
  note_features(src, motion);
  FkInput input{.parents = motion.tree.parents,
                .rest = motion.rest.to_array(motion.dtype),
                .rotations = motion.rotations.to_array(motion.dtype)};
  return draw_layouts(src, std::move(input), motion, supports);
}

IkInput draw_ik_input(Source& src, const Supports& supports) {
  const Motion motion = draw_motion(src, supports);
  note_features(src, motion);
  IkInput input{.parents = motion.tree.parents,
                .rest = motion.rest.to_array(motion.dtype),
                .pose = draw_pose(src, motion, supports).to_array(motion.dtype),
                .twist = draw_twists(src, motion, supports).to_array(motion.dtype),
                .leaf_rot = motion.rotations.take(motion.tree.leaves).to_array(motion.dtype)};
  return draw_layouts(src, std::move(input), motion, supports);
}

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
