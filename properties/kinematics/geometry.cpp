#include "properties/kinematics/geometry.h"

#include <fmt/format.h>

#include <algorithm>

namespace sf::kinematic {
namespace {

Mat3 cross_matrix(Vec3 a) { return {{0, -a.z, a.y}, {a.z, 0, -a.x}, {-a.y, a.x, 0}}; }

double largest(Vec3 a) { return std::max({std::abs(a.x), std::abs(a.y), std::abs(a.z)}); }

}  // namespace

double distance(const Mat3& a, const Mat3& b) {
  return std::max({largest(a.x - b.x), largest(a.y - b.y), largest(a.z - b.z)});
}

Vec3 perpendicular(Vec3 a) {
  return std::abs(a.x) > std::abs(a.z) ? Vec3{-a.y, a.x, 0} : Vec3{0, -a.z, a.y};
}

Mat3 from_quaternion(double real, Vec3 imaginary) {
  const double square = dot(imaginary, imaginary);
  const Mat3 scaled = ((real * real) - square) * Mat3{} + 2 * outer(imaginary, imaginary) +
                      (2 * real) * cross_matrix(imaginary);
  const double scale = (real * real) + square;
  return {scaled.x / scale, scaled.y / scale, scaled.z / scale};
}

Mat3 rotation_about(Vec3 axis, Angle angle) {
  return angle.cos * Mat3{} + angle.sin * cross_matrix(axis) + (1 - angle.cos) * outer(axis, axis);
}

Mat3 swing(Vec3 from, Vec3 to) {
  const double cos = dot(from, to);
  // The same product as `from` x `to`, without its cancellation when the two are nearly in line.
  const Vec3 normal = cross(from, cos < 0 ? to + from : to - from);
  const double sin = length(normal);
  return rotation_about(unit(sin > 1e-17 ? normal : perpendicular(from)), {cos, sin});
}

Angle twist_of(const Mat3& rotation, Vec3 axis) {
  const Vec3 mark = unit(perpendicular(axis));
  const Vec3 turned = unit(transposed(swing(axis, unit(rotation * axis))) * (rotation * mark));
  return {dot(mark, turned), dot(cross(axis, mark), turned)};
}

std::string rounded_string(Vec3 a) {
  const auto shown = [&](double value) { return std::abs(value) > 1e-6 * largest(a) ? value : 0; };
  return fmt::format("[{:.5g}, {:.5g}, {:.5g}]", shown(a.x), shown(a.y), shown(a.z));
}

std::string rounded_string(const Mat3& a) {
  return fmt::format("[{}, {}, {}]", rounded_string(a.x), rounded_string(a.y), rounded_string(a.z));
}

Tree::Tree(Parents parent_list)
    : parents(std::move(parent_list)), children(parents.size()), depths(parents.size()) {
  for (int64_t joint = 0; joint < size(); ++joint) {
    (parents[joint] < 0 ? top_down : children[parents[joint]]).push_back(joint);
  }
  for (size_t next = 0; next < top_down.size(); ++next) {
    const int64_t joint = top_down[next];
    for (const int64_t child : children[joint]) {
      depths[child] = depths[joint] + 1;
      top_down.push_back(child);
    }
  }
  for (int64_t joint = 0; joint < size(); ++joint) {
    if (children[joint].empty()) leaves.push_back(joint);
  }
}

int64_t Tree::leaf_index(int64_t joint) const {
  return std::ranges::lower_bound(leaves, joint) - leaves.begin();
}

Parents renumbered(const Parents& parents, const std::vector<int64_t>& order) {
  std::vector<int64_t> numbers(order.size());
  for (int64_t number = 0; number < std::ssize(order); ++number) numbers[order[number]] = number;
  Parents result;
  result.reserve(order.size());
  for (const int64_t joint : order) {
    result.push_back(parents[joint] < 0 ? -1 : numbers[parents[joint]]);
  }
  return result;
}

}  // namespace sf::kinematic
