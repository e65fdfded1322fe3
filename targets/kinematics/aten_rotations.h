// The rotation of a joint from its bones, for many joints at once.
#pragma once

#include <ATen/core/Tensor.h>

namespace sf::kinematic::aten {

/// What can be known of joints with one child before their parents are solved. Vectors are rows
/// of [B,N,1,3].
struct Limbs {
  /// The unit rest bone.
  at::Tensor axis;
  /// At right angles to the axis.
  at::Tensor across;
  /// The posed bone, in the world's frame.
  at::Tensor aim;
  /// [B,N,3,3]: the twist, and then the first of the two reflections that make the swing.
  at::Tensor start;

  Limbs narrow(int64_t first, int64_t count) const;
};

/// From bones of [B,N,3] and twists of [B,N,2].
Limbs prepare_limbs(const at::Tensor& bones, const at::Tensor& posed, const at::Tensor& twist);

/// The local rotations of limbs whose parents have the orientations `above`.
at::Tensor twist_and_swing(const Limbs& limbs, const at::Tensor& above);

/// For each sum of posed bone times rest bone transposed, the rotation that fits the bones best.
at::Tensor best_rotation(const at::Tensor& correlation);

}  // namespace sf::kinematic::aten
