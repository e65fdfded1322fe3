// Correct FK and IK from LibTorch operators, a level of the tree at a time, on any device.
#pragma once

#include <shapefuzz/contracts.h>

namespace sf::kinematic::aten {

PosedTensors fk(const FkTensors& input);
/// Differentiable once, with finite gradients on degenerate bones.
at::Tensor ik(const IkTensors& input);

Supports supports();

// A tree as levels, and the indexing that goes with them.

using Indices = std::vector<int64_t>;

struct Hierarchy {
  Parents parents;
  std::vector<Indices> children;
  /// The roots, their children, and so on. Each level is in ascending order, as are the leaves.
  std::vector<Indices> levels;
  Indices leaves;
};

/// Refuses parents that are no forest.
Hierarchy hierarchy_of(const Parents& parents);

at::Tensor index_tensor(const Indices& indices, at::Device device);
/// The given joints of a tensor of [B,J,...].
at::Tensor take(const at::Tensor& tensor, const Indices& joints);
/// Joins parts that together hold the joints of `order`, and puts those in the order of their
/// numbers.
at::Tensor assemble(const std::vector<at::Tensor>& parts, const Indices& order);

// The rotation of a joint from its bones, for many joints at once: aten_rotations.cpp.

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
