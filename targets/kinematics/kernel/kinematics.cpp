#include <array>

#include <shapefuzz/kernel/kinematics.h>

#include "targets/kernel/refuse.h"
#include "targets/kinematics/kernel/job.h"

namespace sf::kernel {
namespace {

/// The other arguments take their batch and type from `rest`.
void require_rest(std::string_view call, const View& rest, int64_t joints) {
  require_valid(call, "rest", rest);
  if (rest.rank() != 3 || rest.sizes[1] != joints || rest.sizes[2] != 3) {
    refuse(call, "rest has shape ", rest.sizes, " but must have [B,", joints,
           ",3], as parents has ", joints, " joints");
  }
  if (rest.type != Type::f32 && rest.type != Type::f64) {
    refuse(call, "rest is ", rest.type, " but must be f32 or f64");
  }
}

std::array<int64_t, 4> matrices(int64_t rows, int64_t count) { return {rows, count, 3, 3}; }

ItemArray items_of(const View& view) {
  return {.data = view.data,
          .items = view.sizes[1],
          .row_stride = view.strides[0],
          .item_stride = view.strides[1],
          .line_stride = view.rank() == 4 ? view.strides[2] : 3,
          .value_stride = view.strides.back()};
}

}  // namespace

void fk(JointParents parents, const View& rest, const View& rotations, const Posed<View>& outputs,
        const Queue& queue) {
  const Skeleton skeleton("fk", parents);
  const int64_t joints = std::ssize(parents);
  require_rest("fk", rest, joints);
  const int64_t rows = rest.sizes[0];
  require_shape("fk", "rotations", rotations, rest.type, matrices(rows, joints));
  require_output("fk", "positions", outputs.positions, rest.type, rest.sizes);
  require_output("fk", "orientations", outputs.orientations, rest.type, matrices(rows, joints));
  if (rows == 0) return;

  const FkArrays<ItemArray> arrays{items_of(rest), items_of(rotations), items_of(outputs.positions),
                                   items_of(outputs.orientations)};
  (queue.is_cuda ? fk_on_cuda : fk_on_cpu)({skeleton, rest.type, rows, arrays}, queue);
}

void ik(JointParents parents, const View& rest, const View& pose, const View& twist,
        const View& leaf_rot, const View& rotations, const Queue& queue) {
  const Skeleton skeleton("ik", parents);
  const int64_t joints = std::ssize(parents);
  require_rest("ik", rest, joints);
  const int64_t rows = rest.sizes[0];
  require_shape("ik", "pose", pose, rest.type, rest.sizes);
  require_shape("ik", "twist", twist, rest.type, std::array<int64_t, 3>{rows, joints, 2});
  require_shape("ik", "leaf_rot", leaf_rot, rest.type, matrices(rows, skeleton.leaves));
  require_output("ik", "rotations", rotations, rest.type, matrices(rows, joints));
  if (rows == 0) return;

  const IkArrays<ItemArray> arrays{items_of(rest), items_of(pose), items_of(twist),
                                   items_of(leaf_rot), items_of(rotations)};
  (queue.is_cuda ? ik_on_cuda : ik_on_cpu)({skeleton, rest.type, rows, arrays}, queue);
}

}  // namespace sf::kernel
