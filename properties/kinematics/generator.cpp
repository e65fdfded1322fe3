#include "properties/kinematics/generator.h"

#include <algorithm>
#include <set>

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

void note_tree(Source& src, const Tree& tree) {
  const int64_t depth = std::ranges::max(tree.depths);
  const int64_t roots = std::ranges::count(tree.parents, -1);
  std::set<int64_t> leaf_depths;
  for (const int64_t leaf : tree.leaves) leaf_depths.insert(tree.depths[leaf]);
  int64_t most_children = 0;
  bool child_first = false;
  for (int64_t joint = 0; joint < tree.size(); ++joint) {
    most_children = std::max<int64_t>(most_children, std::ssize(tree.children[joint]));
    child_first = child_first || tree.parents[joint] > joint;
  }
  src.note("depth", depth);
  src.note("roots", roots);
  src.note("leaves", std::ssize(tree.leaves));
  src.note("leaf_depths", std::ssize(leaf_depths));
  src.note("deepest_leaves", std::ranges::count(tree.depths, depth));
  src.note("most_children", most_children);
  src.note("chain", tree.size() > 2 && depth == tree.size() - 1);
  src.note("star", tree.size() > 2 && most_children == tree.size() - 1);
  src.note("forest", roots > 1);
  src.note("child_first", child_first);
}

/// Each is true if any joint of any row has it, to within what float32 can tell.
struct Degeneracies {
  bool zero_bone = false;
  bool identity = false;
  bool half_turn = false;
  bool parallel = false;
  bool antiparallel = false;
  bool collinear = false;
  bool coplanar = false;
};

bool is_tiny(double value) { return std::abs(value) < 1e-6; }

void add_joint(const Motion& motion, int64_t row, int64_t joint, Degeneracies& found) {
  const Mat3& rotation = motion.rotations(row, joint);
  found.identity |= rotation == Mat3{};
  found.half_turn |= rotation != Mat3{} && rotation == transposed(rotation);

  const std::vector<int64_t>& children = motion.tree.children[joint];
  Vec3 line;
  Vec3 normal;
  bool fills_space = false;
  for (const int64_t child : children) {
    const Vec3 bone = unit(motion.rest(row, child) - motion.rest(row, joint));
    found.zero_bone |= bone == Vec3{};
    fills_space |= !is_tiny(dot(normal, bone));
    if (line == Vec3{}) line = bone;
    if (normal == Vec3{} && !is_tiny(length(cross(line, bone)))) normal = unit(cross(line, bone));
  }
  if (children.size() == 1 && line != Vec3{}) {
    found.parallel |= is_tiny(length(rotation * line - line));
    found.antiparallel |= is_tiny(length(rotation * line + line));
  }
  found.collinear |= children.size() > 1 && normal == Vec3{};
  found.coplanar |= children.size() > 2 && normal != Vec3{} && !fills_space;
}

/// The dims of a case, for `when` and `--stats`. docs/kinematics.md lists them.
void note_features(Source& src, const Motion& motion) {
  note_tree(src, motion.tree);
  Degeneracies found;
  for (int64_t row = 0; row < motion.rest.rows(); ++row) {
    for (int64_t joint = 0; joint < motion.tree.size(); ++joint) {
      add_joint(motion, row, joint, found);
    }
  }
  src.note("zero_bone", found.zero_bone);
  src.note("identity", found.identity);
  src.note("half_turn", found.half_turn);
  src.note("parallel", found.parallel);
  src.note("antiparallel", found.antiparallel);
  src.note("collinear", found.collinear);
  src.note("coplanar", found.coplanar);
  src.note("empty_batch", motion.rest.rows() == 0);
  src.note("batch_3", motion.rest.rows() == 3);
  src.note("bits", 8 * size_of(motion.dtype));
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

}  // namespace sf::kinematic
