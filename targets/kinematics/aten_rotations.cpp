#include <ATen/TensorOperators.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/eye.h>
#include <ATen/ops/linalg_cross.h>
#include <ATen/ops/linalg_det.h>
#include <ATen/ops/linalg_svd.h>
#include <ATen/ops/linalg_vector_norm.h>
#include <ATen/ops/ones_like.h>
#include <ATen/ops/where.h>

#include <cmath>
#include <limits>

#include "targets/kinematics/aten.h"

namespace sf::kinematic::aten {
namespace {

/// A vector this short has no direction: its square nears the least that float32 holds.
constexpr double shortest = 1e-15;

double epsilon(const at::Tensor& tensor) {
  return tensor.scalar_type() == at::kDouble ? std::numeric_limits<double>::epsilon()
                                             : std::numeric_limits<float>::epsilon();
}

at::Tensor length(const at::Tensor& vectors) {
  return at::linalg_vector_norm(vectors, 2, -1, /*keepdim=*/true);
}

/// Zero stays zero, with a finite gradient.
at::Tensor unit(const at::Tensor& vectors) {
  const at::Tensor size = length(vectors);
  return vectors / size.masked_fill(size < shortest, 1);
}

/// `matrix`, and then a reflection along the unit row vector `normal`.
at::Tensor reflect(const at::Tensor& matrix, const at::Tensor& normal) {
  return matrix.addcmul(normal.mT(), normal.matmul(matrix), -2);
}

}  // namespace

Limbs Limbs::narrow(int64_t first, int64_t count) const {
  return {axis.narrow(1, first, count), across.narrow(1, first, count), aim.narrow(1, first, count),
          start.narrow(1, first, count)};
}

Limbs prepare_limbs(const at::Tensor& bones, const at::Tensor& posed, const at::Tensor& twist) {
  const at::Tensor identity = at::eye(3, bones.options());
  // A bone of no length may take any axis.
  const at::Tensor axis =
      unit(at::where(length(bones) < shortest, identity[0], bones)).unsqueeze(2);
  const at::Tensor skew = at::linalg_cross(identity.view({1, 1, 3, 3}), axis, -1);
  // Every row of the skew matrix is across the axis, and these two never vanish together.
  const at::Tensor across =
      at::where(axis.narrow(3, 0, 1).abs() < 0.7, skew.narrow(2, 0, 1), skew.narrow(2, 1, 1));

  const at::Tensor angle = unit(twist).unsqueeze(2);
  const at::Tensor cos = angle.narrow(3, 0, 1);
  const at::Tensor sin = angle.narrow(3, 1, 1);
  const at::Tensor along = axis.mT() * axis;
  const at::Tensor turn = along + cos * (identity - along) + sin * skew;
  return {.axis = axis, .across = across, .aim = posed.unsqueeze(2), .start = reflect(turn, axis)};
}

// Reflections along the axis and along the halfway vector make the swing. That takes no angle, so
// it is smooth at the identity.
at::Tensor twist_and_swing(const Limbs& limbs, const at::Tensor& above) {
  const at::Tensor aim = unit(limbs.aim.matmul(above));
  const at::Tensor sum = limbs.axis + aim;
  // Between opposite vectors only rounding is left of the sum, and any vector across is halfway.
  const at::Tensor is_reversed = length(sum) < std::sqrt(epsilon(sum));
  const at::Tensor halfway = at::where(is_reversed, limbs.across, sum);
  return reflect(limbs.start, halfway / length(halfway));
}

at::Tensor best_rotation(const at::Tensor& correlation) {
  auto [u, values, vh] = at::linalg_svd(correlation.detach());
  // Where the best orthogonal fit is a reflection, the weakest direction is turned round.
  const at::Tensor sign = at::linalg_det(u.matmul(vh)).sign().unsqueeze(-1);
  const at::Tensor one = at::ones_like(sign);
  const at::Tensor signs = at::cat({one, one, sign}, -1);
  u = u * signs.unsqueeze(-2);
  at::Tensor rotation = u.matmul(vh);
  if (!correlation.requires_grad()) return rotation;

  // The SVD's own gradient divides by differences of singular values, and is NaN on any symmetric
  // joint. The rotation's divides by their sums. It is attached through a term whose value is 0.
  values = values * signs;
  const at::Tensor sums = values.unsqueeze(-1) + values.unsqueeze(-2);
  const at::Tensor noise = values.narrow(-1, 0, 1).unsqueeze(-1) * epsilon(sums) + 1e-20;
  const at::Tensor compliance = at::where(sums > noise, sums.reciprocal(), 0);
  const at::Tensor change = u.mT().matmul(correlation - correlation.detach()).matmul(vh.mT());
  return rotation + u.matmul((change - change.mT()) * compliance).matmul(vh);
}

}  // namespace sf::kinematic::aten
