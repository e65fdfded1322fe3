// Forward kinematics and twist-and-swing inverse kinematics, for a batch of poses of any forest.
// docs/kinematics.md has the conventions.
#pragma once

#include <cstdint>
#include <span>

#include <shapefuzz/kernel/queue.h>
#include <shapefuzz/kernel/view.h>

namespace sf::kernel {

/// Each joint's parent, or -1 at a root, in any order. Always in host memory.
using JointParents = std::span<const int64_t>;

template <class Output>
struct Posed {
  /// [B,J,3]. A root stays where it rests.
  Output positions;
  /// [B,J,3,3], in the world's frame.
  Output orientations;
};

// In both calls the views are all f32 or all f64. Inputs may have any strides. Outputs are
// contiguous, and must overlap nothing else.

/// `rest` is [B,J,3]. `rotations` is [B,J,3,3], each in its parent's frame.
void fk(JointParents parents, const View& rest, const View& rotations, const Posed<View>& outputs,
        const Queue& queue);

/// Writes the `rotations` that bring `rest` closest to `pose`, both [B,J,3]. `twist` is [B,J,2]:
/// the cosine and sine, at any common scale, of a joint's turn about the bone to its only child.
/// `leaf_rot` is [B,L,3,3]: the leaves' rotations, in the order of their numbers.
void ik(JointParents parents, const View& rest, const View& pose, const View& twist,
        const View& leaf_rot, const View& rotations, const Queue& queue);

}  // namespace sf::kernel
