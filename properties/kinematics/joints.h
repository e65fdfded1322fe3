// The draws of a tree's joints.
#pragma once

#include <optional>

#include <shapefuzz/source.h>

#include "properties/kinematics/grid.h"
#include "properties/kinematics/inputs.h"

namespace sf::kinematic {

/// `parallel` and `antiparallel` are to the first sibling's bone, or else to the parent's.
enum class OddBone : uint8_t { zero, parallel, antiparallel, coplanar, to_origin };
/// `twist_only` leaves the joint's leading bone as it is, and `fold` reverses it.
enum class OddTurn : uint8_t { identity, half_turn, twist_only, fold };

/// A degenerate bone or rotation, which chance would seldom hit, or a near miss of it.
template <class Kind>
struct Oddity {
  Kind kind;
  /// 0, or the size of the miss.
  double miss = 0;
};

/// All that belongs to a joint is drawn inside it, so that it survives the deletion of others.
struct Joint {
  int64_t parent;
  /// For each row, or once for all: added to an ordinary bone, or where a root lies.
  Grid<Vec3> bone;
  std::optional<Oddity<OddBone>> odd_bone;
  /// For each row: the rotation's axis times the tangent of half its angle.
  Grid<Vec3> turn;
  std::optional<Oddity<OddTurn>> odd_turn;
};

/// Parents come before their children.
std::vector<Joint> draw_joints(Source& src, const Supports& supports, int64_t rows,
                               int64_t rest_rows);

/// A vector for each row, with coordinates of up to `reach`.
Grid<Vec3> draw_vectors(Source& src, std::string_view name, int64_t rows, double reach);

}  // namespace sf::kinematic
