// Array: construction and views. array_values.cpp reads and writes the elements.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstring>
#include <numeric>
#include <ranges>
#include <stdexcept>

#include <shapefuzz/array.h>

#include "fuzz/engine/fill.h"
#include "fuzz/tensor/element.h"
#include "fuzz/tensor/storage.h"

namespace sf {
namespace {

void check_permutation(const std::vector<int64_t>& axes, const Shape& shape) {
  if (!std::ranges::is_permutation(axes, std::views::iota(int64_t{0}, std::ssize(shape)))) {
    throw std::out_of_range(
        fmt::format("{} is no order of the axes of {}", to_string(axes), to_string(shape)));
  }
}

struct Placement {
  Shape strides;
  /// The elements of memory from the view's first on.
  int64_t extent = 1;
};

Placement place(const Shape& shape, const Layout& layout) {
  if (!layout.order.empty()) check_permutation(layout.order, shape);
  Placement placement{.strides = Shape(shape.size())};
  for (int64_t inner = std::ssize(shape); inner-- > 0;) {
    const int64_t axis = layout.order.empty() ? inner : layout.order[inner];
    if (layout.expand == axis) continue;
    const int64_t step = layout.step && layout.step->axis == axis ? layout.step->by : 1;
    const int64_t gap = layout.gap && layout.gap->axis == axis ? layout.gap->by : 0;
    placement.strides[axis] = engine::saturating_multiply(placement.extent, step);
    const int64_t reach = engine::saturating_multiply(std::max<int64_t>(shape[axis], 1), step);
    placement.extent =
        engine::saturating_multiply(placement.extent, engine::saturating_add(reach, gap));
  }
  if (numel(shape) == 0) placement.extent = 0;
  return placement;
}

}  // namespace

int64_t numel(const Shape& shape) { return engine::element_count(shape); }

std::string to_string(const Shape& shape) { return fmt::format("[{}]", fmt::join(shape, ",")); }

Array::Array(DType dtype, Shape shape, const Layout& layout)
    : dtype_(dtype), shape_(std::move(shape)), offset_(layout.offset) {
  if (std::ranges::any_of(shape_, [](int64_t size) { return size < 0; }) || offset_ < 0 ||
      (layout.step && layout.step->by < 1) || (layout.gap && layout.gap->by < 0)) {
    throw std::invalid_argument("no array has the shape and layout given: " + to_string(shape_));
  }
  Placement placement = place(shape_, layout);
  strides_ = std::move(placement.strides);
  const int64_t elements = engine::saturating_add(offset_, placement.extent);
  storage_ = std::make_shared<Storage>(engine::saturating_multiply(elements, size_of(dtype)));
  if (offset_ == 0 && !layout.step && !layout.gap) return;

  // Neither NaN nor huge: an update of a skipped element must change it, to be noticed.
  const int64_t skipped = is_floating(dtype) ? 7 : 113;
  tensor::with_element_type(dtype, [&]<class T>(T) {
    auto* memory = reinterpret_cast<T*>(storage_->data());
    std::fill_n(memory, elements, tensor::convert<T>(skipped));
    tensor::walk(*this, [&](int64_t, int64_t offset) { memory[offset_ + offset] = T{}; });
  });
}

size_t Array::checked_axis(int64_t axis) const {
  if (axis < -rank() || axis >= rank()) {
    throw std::out_of_range(fmt::format("{} has no axis {}", to_string(shape_), axis));
  }
  return static_cast<size_t>(axis < 0 ? axis + rank() : axis);
}

int64_t Array::size(int64_t axis) const { return shape_[checked_axis(axis)]; }

bool Array::is_contiguous() const {
  int64_t expected = 1;
  for (size_t axis = shape_.size(); axis-- > 0;) {
    if (shape_[axis] != 1 && strides_[axis] != expected) return numel() == 0;
    expected *= shape_[axis];
  }
  return true;
}

std::byte* Array::data() const {
  if (!defined()) throw std::logic_error("the array is undefined");
  return storage_->data() + (offset_ * size_of(dtype_));
}

Array Array::storage() const {
  if (!defined()) return {};
  Array whole = *this;
  whole.shape_ = {static_cast<int64_t>(storage_->size()) / size_of(dtype_)};
  whole.strides_ = {1};
  whole.offset_ = 0;
  return whole;
}

Array Array::as_strided(Shape shape, Shape strides, int64_t offset) const {
  const auto is_negative = [](int64_t number) { return number < 0; };
  bool fits = shape.size() == strides.size() && offset >= 0 &&
              std::ranges::none_of(shape, is_negative) &&
              std::ranges::none_of(strides, is_negative);
  int64_t last = offset;
  for (size_t axis = 0; fits && axis < shape.size(); ++axis) {
    last =
        engine::saturating_add(last, engine::saturating_multiply(shape[axis] - 1, strides[axis]));
  }
  fits = fits && defined() && (sf::numel(shape) == 0 || last < storage().numel());
  if (!fits) {
    throw std::out_of_range(fmt::format("{} with strides {} and offset {} does not fit the storage",
                                        to_string(shape), to_string(strides), offset));
  }
  Array view = *this;
  view.shape_ = std::move(shape);
  view.strides_ = std::move(strides);
  view.offset_ = offset;
  return view;
}

Array Array::narrow(int64_t axis, int64_t start, int64_t length) const {
  const size_t index = checked_axis(axis);
  if (start < 0 || length < 0 || start + length > shape_[index]) {
    throw std::out_of_range(fmt::format("axis {} of {} has no {} elements from {}", axis,
                                        to_string(shape_), length, start));
  }
  Array view = *this;
  view.shape_[index] = length;
  if (view.numel() > 0) view.offset_ += start * strides_[index];
  return view;
}

Array Array::select(int64_t axis, int64_t index) const {
  Array view = narrow(axis, index, 1);
  const auto dropped = static_cast<ptrdiff_t>(checked_axis(axis));
  view.shape_.erase(view.shape_.begin() + dropped);
  view.strides_.erase(view.strides_.begin() + dropped);
  return view;
}

Array Array::permute(const std::vector<int64_t>& axes) const {
  check_permutation(axes, shape_);
  Array view = *this;
  for (size_t axis = 0; axis < axes.size(); ++axis) {
    view.shape_[axis] = shape_[axes[axis]];
    view.strides_[axis] = strides_[axes[axis]];
  }
  return view;
}

Array Array::move_axis(int64_t from, int64_t to) const {
  std::vector<int64_t> axes(shape_.size());
  std::iota(axes.begin(), axes.end(), 0);
  const auto moved = static_cast<int64_t>(checked_axis(from));
  axes.erase(axes.begin() + moved);
  axes.insert(axes.begin() + static_cast<ptrdiff_t>(checked_axis(to)), moved);
  return permute(axes);
}

Array Array::unsqueeze(int64_t axis) const {
  Array view = *this;
  view.shape_.push_back(1);
  view.strides_.push_back(1);
  const size_t index = view.checked_axis(axis);
  if (index < shape_.size()) view.strides_.back() = shape_[index] * strides_[index];
  return view.move_axis(-1, axis);
}

Array Array::expand(const Shape& shape) const {
  Array view = *this;
  while (view.shape_.size() < shape.size()) view = view.unsqueeze(0);
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (view.shape_[axis] != 1 || shape[axis] == 1) continue;
    view.shape_[axis] = shape[axis];
    view.strides_[axis] = 0;
  }
  if (view.shape_ != shape) {
    throw std::out_of_range(
        fmt::format("cannot expand {} to {}", to_string(shape_), to_string(shape)));
  }
  return view;
}

Array Array::clone() const {
  Array copy = *this;
  if (!defined()) return copy;
  copy.storage_ = std::make_shared<Storage>(storage_->size());
  std::memcpy(copy.storage_->data(), storage_->data(), storage_->size());
  return copy;
}

Array Array::copy(const Layout& layout) const {
  Array result(dtype_, shape_, layout);
  result.assign(*this);
  return result;
}

Array Array::to(DType dtype) const {
  Array result(dtype, shape_);
  result.assign(*this);
  return result;
}

Array Array::reshape(Shape shape) const {
  if (sf::numel(shape) != numel()) {
    throw std::out_of_range(
        fmt::format("cannot reshape {} to {}", to_string(shape_), to_string(shape)));
  }
  Array result = copy();
  result.strides_ = place(shape, {}).strides;
  result.shape_ = std::move(shape);
  return result;
}

}  // namespace sf
