#include "properties/kinematics/joints.h"

#include <array>

namespace sf::kinematic {
namespace {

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

Oddity<OddBone> draw_odd_bone(Source& src) {
  const auto kind = static_cast<OddBone>(
      src.choice("kind", {"zero", "parallel", "antiparallel", "coplanar", "to_origin"}));
  const bool is_a_direction = kind != OddBone::zero && kind != OddBone::to_origin;
  return {kind, is_a_direction ? draw_miss(src) : 0};
}

Oddity<OddTurn> draw_odd_turn(Source& src) {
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

}  // namespace

Grid<Vec3> draw_vectors(Source& src, std::string_view name, int64_t rows, double reach) {
  return Grid<Vec3>(src.array(name, f64, {rows, 3}, Values::between(-reach, reach)).unsqueeze(1));
}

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

}  // namespace sf::kinematic
