// Draws the joints of a tree, and lays them out as a Motion.
#include <array>
#include <optional>

#include <shapefuzz/large.h>

#include "properties/kinematics/generator.h"

namespace sf::kinematic {
namespace {

/// `parallel` and `antiparallel` are to the first sibling's bone, or else to the parent's.
enum class OddBone : uint8_t { zero, parallel, antiparallel, coplanar, to_origin };
/// `twist_only` leaves the joint's leading bone as it is, and `fold` reverses it.
enum class OddTurn : uint8_t { identity, half_turn, twist_only, fold };

/// A degenerate bone or rotation, which chance would seldom hit, or a near miss of it.
template <class Kind>
struct Degenerate {
  Kind kind;
  /// 0, or the size of the miss.
  double miss = 0;
};

/// All that belongs to a joint is drawn inside it, so that it survives the deletion of others.
struct Joint {
  int64_t parent;
  /// For each row, or once for all: added to an ordinary bone, or where a root lies.
  Grid<Vec3> bone;
  std::optional<Degenerate<OddBone>> odd_bone;
  /// For each row: the rotation's axis times the tangent of half its angle.
  Grid<Vec3> turn;
  std::optional<Degenerate<OddTurn>> odd_turn;
};

constexpr int64_t max_joints = 1024;

/// The 24-joint skeleton is the start of the 29-joint one.
constexpr std::array<int64_t, 29> body = {-1, 0,  0,  0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  9, 9,
                                          12, 13, 14, 16, 17, 18, 19, 20, 21, 15, 22, 23, 10, 11};

enum class Preset : uint8_t { chain, star, binary, body24, body29 };

Preset draw_preset(Source& src) {
  return static_cast<Preset>(src.choice("", {"chain", "star", "binary", "body24", "body29"}));
}

int64_t parent_in(Preset preset, int64_t joint) {
  if (joint == 0 || preset == Preset::chain) return joint - 1;
  if (preset == Preset::star) return 0;
  return preset == Preset::binary ? (joint - 1) / 2 : body.at(joint);
}

int64_t draw_parent(Source& src, std::optional<Preset> preset, int64_t joint) {
  if (!preset) return src.earlier("parent");
  // A draw with one possible value, so that the case holds the parent. Dropping the preset then
  // leaves the same tree, free to shrink joint by joint.
  const int64_t parent = parent_in(*preset, joint);
  return src.integer("parent", parent, parent);
}

double draw_miss(Source& src) {
  const auto bits = src.option("miss_bits", [](Source& part) { return part.integer("", 1, 30); });
  return bits ? 1 / static_cast<double>(int64_t{1} << *bits) : 0;
}

Degenerate<OddBone> draw_odd_bone(Source& src) {
  const auto kind = static_cast<OddBone>(
      src.choice("kind", {"zero", "parallel", "antiparallel", "coplanar", "to_origin"}));
  const bool is_a_direction = kind != OddBone::zero && kind != OddBone::to_origin;
  return {kind, is_a_direction ? draw_miss(src) : 0};
}

Degenerate<OddTurn> draw_odd_turn(Source& src) {
  return {static_cast<OddTurn>(src.choice("kind", {"identity", "half_turn", "twist_only", "fold"})),
          draw_miss(src)};
}

void cut_into_forest(Source& src, std::vector<Joint>& joints) {
  const auto draw_root = [&](Source& root) { return root.index("", "joints", std::ssize(joints)); };
  const auto roots =
      src.option("cuts", [&](Source& cuts) { return cuts.list("", 1, 4, draw_root); });
  if (!roots) return;
  for (const int64_t root : *roots) joints[root].parent = -1;
}

/// Parents come before their children.
std::vector<Joint> draw_joints(Source& src, const Supports& supports, int64_t rows,
                               int64_t rest_rows) {
  const std::optional<Preset> preset = src.option("preset", draw_preset);
  std::optional<int64_t> count;
  if (preset == Preset::body24) count = 24;
  if (preset == Preset::body29) count = 29;
  std::vector<Joint> joints = src.list(
      "joints", count.value_or(1), count.value_or(max_joints), [&](Source& joint, int64_t number) {
        return Joint{.parent = draw_parent(joint, preset, number),
                     .bone = draw_vectors(joint, "bone", rest_rows, 2),
                     .odd_bone = joint.option("odd_bone", draw_odd_bone),
                     .turn = draw_vectors(joint, "turn", rows, 2),
                     .odd_turn = joint.option("odd_turn", draw_odd_turn)};
      });
  if (supports.forests) cut_into_forest(src, joints);
  return joints;
}

/// Siblings start along different axes, so that the simplest tree is well conditioned.
constexpr std::array<Vec3, 6> ordinary_bones = {
    {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {-1, 0, 0}, {0, -1, 0}, {0, 0, -1}}};

/// What a new bone can be degenerate with.
struct PlacedJoint {
  Vec3 position;
  Vec3 own_bone = ordinary_bones[0];
  int64_t children = 0;
  std::array<Vec3, 2> first_bones;
};

Vec3 odd_bone(OddBone kind, const PlacedJoint& parent, Vec3 ordinary) {
  switch (kind) {
    case OddBone::parallel:
      return parent.children > 0 ? 2 * parent.first_bones[0] : parent.own_bone;
    case OddBone::antiparallel:
      return -1 * (parent.children > 0 ? parent.first_bones[0] : parent.own_bone);
    case OddBone::coplanar:
      return parent.children > 1 ? parent.first_bones[0] - parent.first_bones[1] : ordinary;
    case OddBone::to_origin:
      return -1 * parent.position;
    case OddBone::zero:
      break;
  }
  return {};
}

std::vector<PlacedJoint> lay_out(const std::vector<Joint>& joints, int64_t row,
                                 bool is_degenerate) {
  std::vector<PlacedJoint> placed;
  placed.reserve(joints.size());
  for (const Joint& joint : joints) {
    if (joint.parent < 0) {
      placed.push_back({.position = joint.bone(row, 0)});
      continue;
    }
    PlacedJoint& parent = placed[joint.parent];
    Vec3 bone = ordinary_bones.at(parent.children % ordinary_bones.size()) + joint.bone(row, 0);
    if (is_degenerate && joint.odd_bone) {
      bone = odd_bone(joint.odd_bone->kind, parent, bone) + joint.odd_bone->miss * bone;
    }
    if (parent.children < 2) parent.first_bones.at(parent.children) = bone;
    ++parent.children;
    placed.push_back({.position = parent.position + bone, .own_bone = bone});
  }
  return placed;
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

Mat3 rotation_of(const Joint& joint, int64_t row, Vec3 bone, bool is_degenerate) {
  const Vec3 turn = joint.turn(row, 0);
  if (!is_degenerate || !joint.odd_turn) return from_quaternion(1, turn);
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

Grid<Vec3> draw_vectors(Source& src, std::string_view name, int64_t rows, double reach) {
  return Grid<Vec3>(src.array(name, f64, {rows, 3}, Values::between(-reach, reach)).unsqueeze(1));
}

Vec3 leading_bone(const Tree& tree, const Grid<Vec3>& rest, int64_t row, int64_t joint) {
  if (tree.children[joint].empty()) return ordinary_bones[0];
  return or_else(rest(row, tree.children[joint][0]) - rest(row, joint), ordinary_bones[0]);
}

Motion draw_motion(Source& src, const Supports& supports) {
  const int64_t fewest = supports.empty_batch ? 0 : 1;
  // The default only keeps cases cheap.
  const int64_t rows = supports.max_batch == Supports().max_batch
                           ? dim_or_more(src, "batch", fewest, supports.max_batch)
                           : src.dim("batch", fewest, supports.max_batch);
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
    const std::vector<PlacedJoint> placed =
        lay_out(joints, shared_rest ? 0 : row, is_odd || shared_rest);
    for (int64_t joint = 0; joint < count; ++joint) {
      motion.rest(row, joint) = rounded(dtype, scale * placed[joint].position);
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
