#include "properties/kinematics/compare.h"

#include <fmt/format.h>

#include <shapefuzz/expect.h>

namespace sf::kinematic {
namespace {

Array cloned(const Array& array) { return array.clone(); }

void expect_result(const Array& got, const Array& rest, bool has_matrices) {
  Shape shape = rest.shape();
  if (has_matrices) shape.push_back(3);
  expect_shape("shape", got, shape);
  expect_dtype("dtype", got, rest.dtype());
  expect_finite("finite", got);
}

double distance(Vec3 a, Vec3 b) { return length(a - b); }

}  // namespace

Grid<Mat3> run_ik(const Target& target, const IkInput& input) {
  const Array rotations = target.ik(with_each(input, cloned));
  expect_result(rotations, input.rest, /*has_matrices=*/true);
  return Grid<Mat3>(rotations);
}

FkOutput run_fk(const Target& target, const FkInput& input) {
  FkOutput output = target.fk(with_each(input, cloned));
  expect_result(output.positions, input.rest, /*has_matrices=*/false);
  if (target.supports.orientations) {
    expect_result(output.orientations, input.rest, /*has_matrices=*/true);
  }
  return output;
}

std::string place(const Tree& tree, int64_t row, int64_t joint) {
  return fmt::format("{} of row {}", tree.name(joint), row);
}

template <class T>
void expect_near(std::string_view label, const Tree& tree, const Grid<T>& got, const Grid<T>& want,
                 const Grid<double>& bounds) {
  for (int64_t row = 0; row < got.rows(); ++row) {
    for (const int64_t joint : tree.top_down) {
      const double error = distance(got(row, joint), want(row, joint));
      if (error <= bounds(row, joint)) continue;
      fail(label,
           fmt::format("{} is off by {:.3g}, where rounding explains {:.2g}\ngot  {}\nwant {}",
                       place(tree, row, joint), error, bounds(row, joint),
                       rounded_string(got(row, joint)), rounded_string(want(row, joint))));
    }
  }
}

template void expect_near(std::string_view, const Tree&, const Grid<Vec3>&, const Grid<Vec3>&,
                          const Grid<double>&);
template void expect_near(std::string_view, const Tree&, const Grid<Mat3>&, const Grid<Mat3>&,
                          const Grid<double>&);

}  // namespace sf::kinematic
