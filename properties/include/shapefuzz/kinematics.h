// What FK and IK take and give, and what a solver may declare: docs/kinematics.md.
#pragma once

#include <cstdint>
#include <vector>

#include <shapefuzz/dtype.h>

namespace sf::kinematic {

/// Each joint's parent; -1 for a root.
using Parents = std::vector<int64_t>;

/// What a solver takes and gives.
struct Supports {
  /// f32, f64 or both.
  std::vector<DType> dtypes = {f32, f64};
  bool layouts = true;
  /// Several roots.
  bool forests = false;
  /// A child may be numbered before its parent.
  bool any_numbering = false;
  /// Poses that no rotations reach. Solvers that correct for drift along a limb differ on them.
  bool unreachable_poses = false;
  /// A twist's cosine and sine may share a factor, as a network's outputs do.
  bool scaled_twists = false;
  bool empty_batch = false;
  /// A row costs as much as a whole small case, so only kernels that split the batch need more.
  int64_t max_batch = 300;
  /// FK returns orientations beside positions.
  bool orientations = false;
  /// Gradients reach its inputs.
  bool differentiable = true;
};

template <class Tensor>
struct FkInputOf {
  Parents parents;
  /// [B,J,3]: where the joints lie when every rotation is the identity.
  Tensor rest;
  /// [B,J,3,3]: each joint's rotation in its parent's frame, acting on column vectors.
  Tensor rotations;
};

template <class Tensor>
struct FkOutputOf {
  /// [B,J,3]. A root stays where it rests.
  Tensor positions;
  /// [B,J,3,3]: each joint's rotation in the world's frame.
  Tensor orientations;
};

template <class Tensor>
struct IkInputOf {
  Parents parents;
  Tensor rest;
  /// [B,J,3]: where the joints should go.
  Tensor pose;
  /// [B,J,2]: cosine and sine of a joint's turn about the bone to its only child; else ignored.
  Tensor twist;
  /// [B,L,3,3]: the rotations of the leaves, in the order of their numbers.
  Tensor leaf_rot;
};

}  // namespace sf::kinematic
