// Arrays as LibTorch tensors, on the device of the run.
#pragma once

#include <ATen/core/Tensor.h>

#include <vector>

#include <shapefuzz/array.h>

namespace sf {

/// The device that `--device` chose.
at::Device device();

at::ScalarType to_scalar_type(DType dtype);

/// A contiguous copy. An undefined tensor gives an undefined array.
Array to_array(const at::Tensor& tensor);
/// A generator's array as a tensor with the same strides, on the device of the run.
at::Tensor to_tensor(const Array& array);

/// Hands the arrays of one call to LibTorch with their strides, offsets and sharing intact.
///
///     Staging staging;
///     const at::Tensor result = my_function(staging.tensor(x));
///     staging.write_back();
///     return to_array(result);
class Staging {
 public:
  /// On the CPU a tensor views the array's own memory; on another device, a copy of it.
  Staging();
  /// Always works on copies, on `device`.
  explicit Staging(at::Device device);

  /// An undefined array gives an undefined tensor.
  at::Tensor tensor(const Array& array);
  std::vector<at::Tensor> tensors(const std::vector<Array>& arrays);

  /// Brings the arrays up to date with their tensors, so that a contract sees what was written.
  void write_back() const;

 private:
  struct Copy {
    Array storage;
    at::Tensor on_device;
  };

  at::Tensor stage(const Array& storage);

  at::Device device_;
  bool copies_memory_;
  std::vector<Copy> copies_;
};

}  // namespace sf
