// A value for each joint in each row of a batch.
#pragma once

#include <cstring>
#include <type_traits>
#include <vector>

#include <shapefuzz/array.h>

#include "properties/kinematics/geometry.h"

namespace sf::kinematic {

template <class T>
class Grid {
 public:
  Grid(int64_t rows, int64_t joints) : rows_(rows), joints_(joints), cells_(rows * joints) {}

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

}  // namespace sf::kinematic
