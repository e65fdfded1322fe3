// Vectors, rotations and trees of joints.
//
// The arithmetic is + - * / and sqrt in a fixed order. Inputs are made with it, and a vectorised
// library or libm would give a stored case other bits on another machine.
#pragma once

#include <cmath>
#include <cstring>
#include <string>
#include <type_traits>
#include <vector>

#include <shapefuzz/array.h>
#include <shapefuzz/kinematics.h>

namespace sf::kinematic {

struct Vec3 {
  double x = 0;
  double y = 0;
  double z = 0;

  bool operator==(const Vec3&) const = default;
};

inline Vec3 operator+(Vec3 a, Vec3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
inline Vec3 operator-(Vec3 a, Vec3 b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
inline Vec3 operator*(double k, Vec3 a) { return {k * a.x, k * a.y, k * a.z}; }
inline Vec3 operator/(Vec3 a, double k) { return {a.x / k, a.y / k, a.z / k}; }
inline double dot(Vec3 a, Vec3 b) { return (a.x * b.x) + (a.y * b.y) + (a.z * b.z); }
inline Vec3 cross(Vec3 a, Vec3 b) {
  return {(a.y * b.z) - (a.z * b.y), (a.z * b.x) - (a.x * b.z), (a.x * b.y) - (a.y * b.x)};
}
inline double length(Vec3 a) { return std::sqrt(dot(a, a)); }
/// Zero stays zero.
inline Vec3 unit(Vec3 a) { return length(a) > 0 ? a / length(a) : Vec3{}; }

/// Three rows. The default is the identity.
struct Mat3 {
  Vec3 x = {1, 0, 0};
  Vec3 y = {0, 1, 0};
  Vec3 z = {0, 0, 1};

  bool operator==(const Mat3&) const = default;
};

inline Mat3 operator+(const Mat3& a, const Mat3& b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
inline Mat3 operator*(double k, const Mat3& a) { return {k * a.x, k * a.y, k * a.z}; }
inline Vec3 operator*(const Mat3& a, Vec3 v) { return {dot(a.x, v), dot(a.y, v), dot(a.z, v)}; }
inline Mat3 transposed(const Mat3& a) {
  return {{a.x.x, a.y.x, a.z.x}, {a.x.y, a.y.y, a.z.y}, {a.x.z, a.y.z, a.z.z}};
}
inline Mat3 operator*(const Mat3& a, const Mat3& b) {
  const Mat3 columns = transposed(b);
  return {columns * a.x, columns * a.y, columns * a.z};
}
inline Mat3 outer(Vec3 a, Vec3 b) { return {a.x * b, a.y * b, a.z * b}; }
inline double dot(const Mat3& a, const Mat3& b) {
  return dot(a.x, b.x) + dot(a.y, b.y) + dot(a.z, b.z);
}
inline double determinant(const Mat3& a) { return dot(a.x, cross(a.y, a.z)); }
/// The largest difference between two elements.
double distance(const Mat3& a, const Mat3& b);

struct Angle {
  double cos = 1;
  double sin = 0;
};

/// A vector at right angles to `a`, and zero only if `a` is.
Vec3 perpendicular(Vec3 a);
/// The quaternion need not be a unit.
Mat3 from_quaternion(double real, Vec3 imaginary);
/// About a unit axis, by the right-hand rule.
Mat3 rotation_about(Vec3 axis, Angle angle);
/// The smallest rotation between two unit vectors; some half turn if they are opposite.
Mat3 swing(Vec3 from, Vec3 to);
/// The turn about a unit axis that is left of `rotation` once its swing is undone.
Angle twist_of(const Mat3& rotation, Vec3 axis);

/// To as many digits as a reader compares.
std::string rounded_string(Vec3 a);
std::string rounded_string(const Mat3& a);

/// A value for each joint in each row of a batch.
template <class T>
class Grid {
 public:
  Grid(int64_t rows, int64_t joints, const T& value = {})
      : rows_(rows), joints_(joints), cells_(rows * joints, value) {}

  /// From an array of [B,J,...], for a T that is made of doubles.
  explicit Grid(const Array& array) : Grid(array.size(0), array.size(1)) {
    const std::vector<double> values = array.reals();
    if (values.empty()) return;
    std::memcpy(static_cast<void*>(cells_.data()), values.data(), cells_.size() * sizeof(T));
  }

  Array to_array(DType dtype) const {
    Shape shape = {rows_, joints_, std::is_same_v<T, Angle> ? 2 : 3};
    if (std::is_same_v<T, Mat3>) shape.push_back(3);
    std::vector<double> values(numel(shape));
    if (!values.empty()) std::memcpy(values.data(), cells_.data(), cells_.size() * sizeof(T));
    // Products leave -0, which would only clutter a finding.
    for (double& value : values) value += 0.0;
    return Array::from_reals(dtype, shape, values);
  }

  /// The given joints of every row, in the given order.
  Grid take(const std::vector<int64_t>& joints) const {
    Grid taken(rows_, std::ssize(joints));
    for (int64_t row = 0; row < rows_; ++row) {
      for (int64_t i = 0; i < taken.joints_; ++i) taken(row, i) = (*this)(row, joints[i]);
    }
    return taken;
  }

  int64_t rows() const { return rows_; }
  int64_t joints() const { return joints_; }
  T& operator()(int64_t row, int64_t joint) { return cells_[(row * joints_) + joint]; }
  const T& operator()(int64_t row, int64_t joint) const { return cells_[(row * joints_) + joint]; }
  auto begin() { return cells_.begin(); }
  auto end() { return cells_.end(); }
  auto begin() const { return cells_.begin(); }
  auto end() const { return cells_.end(); }

 private:
  int64_t rows_;
  int64_t joints_;
  std::vector<T> cells_;
};

/// What follows from a valid list of parents.
struct Tree {
  explicit Tree(Parents parent_list);

  int64_t size() const { return std::ssize(parents); }
  /// The place of a leaf in `leaves`.
  int64_t leaf_index(int64_t joint) const;

  Parents parents;
  std::vector<std::vector<int64_t>> children;
  /// 0 at a root.
  std::vector<int64_t> depths;
  /// Every joint, each after its parent.
  std::vector<int64_t> top_down;
  std::vector<int64_t> leaves;
};

/// The same tree, in which joint `order[i]` has become joint `i`.
Parents renumbered(const Parents& parents, const std::vector<int64_t>& order);

}  // namespace sf::kinematic
