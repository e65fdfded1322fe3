#include <ATen/ops/empty.h>

#include <shapefuzz/fused/kinematics.h>

#include "targets/fused/tensors.h"

namespace sf::fused {
namespace {

/// One for each joint. The kernel refuses a `rest` of the wrong shape before it looks at these.
at::Tensor empty_matrices(const at::Tensor& rest) {
  at::DimVector shape(rest.sizes());
  shape.push_back(3);
  return at::empty(shape, rest.options());
}

}  // namespace

kernel::Posed<at::Tensor> fk(at::IntArrayRef parents, const at::Tensor& rest,
                             const at::Tensor& rotations) {
  const Call call("fk", rest);
  const kernel::View rest_view = call.view_without_gradient("rest", rest);
  kernel::Posed<at::Tensor> posed{at::empty(rest.sizes(), rest.options()), empty_matrices(rest)};
  kernel::fk(
      {parents.data(), parents.size()}, rest_view,
      call.view_without_gradient("rotations", rotations),
      {call.view("positions", posed.positions), call.view("orientations", posed.orientations)},
      call.queue());
  return posed;
}

at::Tensor ik(at::IntArrayRef parents, const at::Tensor& rest, const at::Tensor& pose,
              const at::Tensor& twist, const at::Tensor& leaf_rot) {
  const Call call("ik", rest);
  const kernel::View rest_view = call.view_without_gradient("rest", rest);
  at::Tensor rotations = empty_matrices(rest);
  kernel::ik({parents.data(), parents.size()}, rest_view, call.view_without_gradient("pose", pose),
             call.view_without_gradient("twist", twist),
             call.view_without_gradient("leaf_rot", leaf_rot), call.view("rotations", rotations),
             call.queue());
  return rotations;
}

}  // namespace sf::fused
