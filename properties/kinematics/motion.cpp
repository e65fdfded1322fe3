#include "properties/kinematics/motion.h"

#include <array>

#include "properties/kinematics/joints.h"

namespace sf::kinematic {
namespace {

/// Siblings start along different axes, so that the simplest tree is well conditioned.
constexpr std::array<Vec3, 6> ordinary_bones = {
    {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {-1, 0, 0}, {0, -1, 0}, {0, 0, -1}}};

/// What a new bone can be degenerate with.
struct Hub {
  Vec3 position;
  Vec3 own_bone = ordinary_bones[0];
  int64_t children = 0;
  std::array<Vec3, 2> first_bones;
};

Vec3 odd_bone(OddBone kind, const Hub& hub, Vec3 ordinary) {
  switch (kind) {
    case OddBone::parallel:
      return hub.children > 0 ? 2 * hub.first_bones[0] : hub.own_bone;
    case OddBone::antiparallel:
      return -1 * (hub.children > 0 ? hub.first_bones[0] : hub.own_bone);
    case OddBone::coplanar:
      return hub.children > 1 ? hub.first_bones[0] - hub.first_bones[1] : ordinary;
    case OddBone::to_origin:
      return -1 * hub.position;
    case OddBone::zero:
      break;
  }
  return {};
}

std::vector<Hub> lay_out(const std::vector<Joint>& joints, int64_t row, bool with_oddities) {
  std::vector<Hub> hubs;
  hubs.reserve(joints.size());
  for (const Joint& joint : joints) {
    if (joint.parent < 0) {
      hubs.push_back({.position = joint.bone(row, 0)});
      continue;
    }
    Hub& hub = hubs[joint.parent];
    Vec3 bone = ordinary_bones.at(hub.children % ordinary_bones.size()) + joint.bone(row, 0);
    if (with_oddities && joint.odd_bone) {
      bone = odd_bone(joint.odd_bone->kind, hub, bone) + joint.odd_bone->miss * bone;
    }
    if (hub.children < 2) hub.first_bones.at(hub.children) = bone;
    ++hub.children;
    hubs.push_back({.position = hub.position + bone, .own_bone = bone});
  }
  return hubs;
}

Vec3 or_else(Vec3 wanted, Vec3 fallback) { return length(wanted) > 0 ? wanted : fallback; }

Mat3 odd_rotation(OddTurn kind, Vec3 turn, Vec3 bone) {
  switch (kind) {
    case OddTurn::half_turn:
      return from_quaternion(0, or_else(turn, {0, 0, 1}));
    case OddTurn::twist_only:
      return from_quaternion(1, (1 + turn.x) * unit(bone));
    case OddTurn::fold:
      return from_quaternion(0, or_else(cross(bone, turn), perpendicular(bone)));
    case OddTurn::identity:
      break;
  }
  return {};
}

Mat3 rotation_of(const Joint& joint, int64_t row, Vec3 bone, bool with_oddities) {
  const Vec3 turn = joint.turn(row, 0);
  if (!with_oddities || !joint.odd_turn) return from_quaternion(1, turn);
  return odd_rotation(joint.odd_turn->kind, turn, bone) *
         from_quaternion(1, joint.odd_turn->miss * (turn + Vec3{0.5, 0.5, 0.5}));
}

/// Metres and millimetres, roughly: a threshold that suits one size fails at another.
double draw_scale(Source& src) {
  constexpr std::array scales = {1.0, 0x1p10, 0x1p-10};
  return scales.at(src.choice("scale", {"unit", "large", "small"}));
}

Vec3 rounded(DType dtype, Vec3 a) {
  return {round_to(dtype, a.x), round_to(dtype, a.y), round_to(dtype, a.z)};
}

}  // namespace

Vec3 leading_bone(const Tree& tree, const Grid<Vec3>& rest, int64_t row, int64_t joint) {
  if (tree.children[joint].empty()) return ordinary_bones[0];
  return or_else(rest(row, tree.children[joint][0]) - rest(row, joint), ordinary_bones[0]);
}

Motion draw_motion(Source& src, const Supports& supports) {
  const int64_t rows = src.dim("batch", supports.empty_batch ? 0 : 1, supports.max_batch);
  const DType dtype = src.pick("dtype", supports.dtypes);
  const double scale = draw_scale(src);
  const bool shared_rest = src.flag("shared_rest");
  // A special case that is decided once for the whole batch is wrong for the other rows.
  const int64_t first_odd_row = src.flag("one_odd_row") ? rows - 1 : 0;
  const std::vector<Joint> joints = draw_joints(src, supports, rows, shared_rest ? 1 : rows);

  Parents parents;
  parents.reserve(joints.size());
  for (const Joint& joint : joints) parents.push_back(joint.parent);
  const int64_t count = std::ssize(joints);
  Motion motion{Tree(parents), dtype, scale, shared_rest, {rows, count}, {rows, count}};
  for (int64_t row = 0; row < rows; ++row) {
    const bool is_odd = row >= first_odd_row;
    const std::vector<Hub> hubs = lay_out(joints, shared_rest ? 0 : row, is_odd || shared_rest);
    for (int64_t joint = 0; joint < count; ++joint) {
      motion.rest(row, joint) = rounded(dtype, scale * hubs[joint].position);
    }
    for (int64_t joint = 0; joint < count; ++joint) {
      const Vec3 bone = leading_bone(motion.tree, motion.rest, row, joint);
      motion.rotations(row, joint) = rotation_of(joints[joint], row, bone, is_odd);
    }
  }
  if (supports.any_numbering) {
    const std::vector<int64_t> order = src.permutation("numbering", count);
    motion.tree = Tree(renumbered(parents, order));
    motion.rest = motion.rest.take(order);
    motion.rotations = motion.rotations.take(order);
  }
  return motion;
}

}  // namespace sf::kinematic
