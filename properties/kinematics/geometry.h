// Vectors and rotations from + - * / and sqrt in a fixed order. Inputs are made with these, and a
// vectorised library or libm would give a stored case other bits on another machine.
#pragma once

#include <cmath>
#include <string>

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

}  // namespace sf::kinematic
