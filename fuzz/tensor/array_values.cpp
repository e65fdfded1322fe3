// Array: reading and writing the elements.
#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include <shapefuzz/array.h>

#include "fuzz/tensor/element.h"

namespace sf {
namespace {

template <class Value>
std::vector<Value> read(const Array& array) {
  std::vector<Value> values(static_cast<size_t>(array.numel()));
  tensor::with_element_type(array.dtype(), [&]<class T>(T) {
    const auto* elements = reinterpret_cast<const T*>(array.data());
    tensor::walk(array, [&](int64_t position, int64_t offset) {
      values[position] = tensor::convert<Value>(elements[offset]);
    });
  });
  return values;
}

/// Where elements share memory the first wins, so that an expanded axis repeats its first slice.
template <class T, class Get>
void write(const Array& array, const Get& value_at) {
  auto* elements = reinterpret_cast<T*>(array.data());
  if (std::ranges::find(array.strides(), 0) == array.strides().end()) {
    tensor::walk(array,
                 [&](int64_t position, int64_t offset) { elements[offset] = value_at(position); });
    return;
  }
  std::vector<bool> written(static_cast<size_t>(array.storage().numel()));
  tensor::walk(array, [&](int64_t position, int64_t offset) {
    if (!written[offset]) elements[offset] = value_at(position);
    written[offset] = true;
  });
}

template <class Value>
void write_values(const Array& array, std::span<const Value> values) {
  if (std::ssize(values) != array.numel()) {
    throw std::invalid_argument(
        fmt::format("{} values cannot fill {}", values.size(), to_string(array.shape())));
  }
  tensor::with_element_type(array.dtype(), [&]<class T>(T) {
    write<T>(array, [&](int64_t position) { return tensor::convert<T>(values[position]); });
  });
}

}  // namespace

Array Array::from_reals(DType dtype, Shape shape, std::span<const double> values) {
  Array array(dtype, std::move(shape));
  array.assign(values);
  return array;
}

Array Array::from_integers(DType dtype, Shape shape, std::span<const int64_t> values) {
  Array array(dtype, std::move(shape));
  array.assign(values);
  return array;
}

std::vector<double> Array::reals() const { return read<double>(*this); }
std::vector<int64_t> Array::integers() const { return read<int64_t>(*this); }

void Array::assign(std::span<const double> values) const { write_values(*this, values); }
void Array::assign(std::span<const int64_t> values) const { write_values(*this, values); }

void Array::assign(const Array& from) const {
  if (from.shape() != shape_) {
    throw std::invalid_argument(
        fmt::format("cannot assign {} to {}", to_string(from.shape()), to_string(shape_)));
  }
  if (from.dtype() != dtype_) {
    is_floating(from.dtype()) ? assign(from.reals()) : assign(from.integers());
    return;
  }
  tensor::with_element_type(dtype_, [&]<class T>(T) {
    // Through a buffer, since the two may overlap.
    std::vector<T> values(static_cast<size_t>(numel()));
    const auto* elements = reinterpret_cast<const T*>(from.data());
    tensor::walk(from,
                 [&](int64_t position, int64_t offset) { values[position] = elements[offset]; });
    write<T>(*this, [&](int64_t position) { return values[position]; });
  });
}

}  // namespace sf
