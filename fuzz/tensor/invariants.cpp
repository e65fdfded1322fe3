// Values that no range describes: probabilities, sorted rows, unit vectors, rotations and
// positive-definite matrices. Stored cases hold the values before this step, so it never changes.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "fuzz/tensor/tensor.h"

namespace sf::tensor {
namespace {

using detail::Invariant;
using Row = std::span<double>;

double dot(Row one, Row other) {
  return std::inner_product(one.begin(), one.end(), other.begin(), 0.0);
}

void make_probabilities(Row row) {
  const double sum = std::accumulate(row.begin(), row.end(), 0.0);
  for (double& value : row) value = sum > 0 ? value / sum : 1 / static_cast<double>(row.size());
}

/// False if the row is too short to have a direction.
bool normalize(Row row, double least) {
  const double length = std::sqrt(dot(row, row));
  if (length <= least) return false;
  for (double& value : row) value /= length;
  return true;
}

void point_along(Row row, size_t axis) {
  std::ranges::fill(row, 0.0);
  row[axis] = 1;
}

void make_unit(Row row) {
  if (!normalize(row, 1e-100)) point_along(row, 0);
}

void make_rotation(Row matrix, size_t size) {
  const Row x = matrix.first(size);
  const Row y = matrix.subspan(size, size);
  make_unit(x);
  if (size == 2) {
    y[0] = 0 - x[1];
    y[1] = x[0];
    return;
  }
  for (size_t fallback = 1;; ++fallback) {
    const double along = dot(x, y);
    for (size_t axis = 0; axis < 3; ++axis) y[axis] -= along * x[axis];
    if (normalize(y, 1.0 / 64)) break;
    point_along(y, fallback % 3);
  }
  for (size_t axis = 0; axis < 3; ++axis) {
    const size_t next = (axis + 1) % 3;
    const size_t last = (axis + 2) % 3;
    matrix[6 + axis] = (x[next] * y[last]) - (x[last] * y[next]) + 0.0;
  }
}

void make_symmetric(Row matrix, size_t size) {
  for (size_t row = 0; row < size; ++row) {
    for (size_t column = 0; column < row; ++column) {
      double& lower = matrix[(row * size) + column];
      double& upper = matrix[(column * size) + row];
      lower = upper = std::midpoint(lower, upper);
    }
  }
}

/// I + A A^T / n, whose eigenvalues of 1 and more outlast the rounding of its elements.
void make_positive_definite(Row matrix, size_t size) {
  std::vector<double> factor(matrix.begin(), matrix.end());
  const auto row_of = [&](size_t row) { return Row(factor).subspan(row * size, size); };
  for (size_t row = 0; row < size; ++row) {
    for (size_t column = 0; column <= row; ++column) {
      matrix[(row * size) + column] = matrix[(column * size) + row] =
          (dot(row_of(row), row_of(column)) / static_cast<double>(size)) + (row == column ? 1 : 0);
    }
  }
}

void conform(Row block, size_t size, Invariant invariant, bool is_fresh) {
  if (invariant == Invariant::probabilities) make_probabilities(block);
  if (invariant == Invariant::unit) make_unit(block);
  if (invariant == Invariant::rotation) make_rotation(block, size);
  if (invariant == Invariant::spd)
    (is_fresh ? make_positive_definite : make_symmetric)(block, size);
}

/// NaN goes last, as in torch.
template <class T>
void sort_rows(std::vector<T> values, const Array& into) {
  const int64_t size = into.size(-1);
  for (auto row = values.begin(); row != values.end(); row += size)
    std::stable_sort(row, row + size,
                     [](T a, T b) { return a < b || (std::isnan(b) && !std::isnan(a)); });
  into.assign(values);
}

Array with_invariant(const detail::Operand& operand, bool is_fresh) {
  const Invariant invariant = operand.invariant;
  if (!is_structured(invariant) || operand.array.numel() == 0) return operand.array;
  const Array array = operand.array.clone();
  if (invariant == Invariant::sorted) {
    is_floating(array.dtype()) ? sort_rows(array.reals(), array)
                               : sort_rows(array.integers(), array);
    return array;
  }
  const auto size = static_cast<size_t>(array.size(-1));
  const size_t block = is_of_matrices(invariant) ? size * size : size;
  std::vector<double> values = array.reals();
  for (size_t start = 0; start < values.size(); start += block)
    conform(Row(values).subspan(start, block), size, invariant, is_fresh);
  array.assign(values);
  return array;
}

}  // namespace

Array conformed(const detail::Operand& operand) { return with_invariant(operand, false); }
Array conformed_afresh(const detail::Operand& operand) { return with_invariant(operand, true); }

}  // namespace sf::tensor
