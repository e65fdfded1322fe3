// Array <-> at::Tensor.
#include <ATen/ops/from_blob.h>
#include <ATen/record_function.h>
#include <c10/core/GradMode.h>

#include <algorithm>
#include <array>
#include <cstring>

#include <shapefuzz/aten.h>
#include <shapefuzz/device.h>

namespace sf {
namespace {

/// In the order of DType.
constexpr std::array scalar_types = {at::kBool,  at::kByte,   at::kChar,          at::kShort,
                                     at::kInt,   at::kLong,   at::kHalf,          at::kBFloat16,
                                     at::kFloat, at::kDouble, at::kFloat8_e4m3fn, at::kFloat8_e5m2};

/// These operators are not the target's.
using Unrecorded = at::DisableRecordFunctionGuard;

/// The tensor keeps the memory alive.
at::Tensor over_memory(const Array& storage) {
  return at::from_blob(
      storage.data(), storage.shape(), [storage](void*) {},
      at::TensorOptions(to_scalar_type(storage.dtype())));
}

DType to_dtype(at::ScalarType type) {
  const auto* found = std::ranges::find(scalar_types, type);
  if (found == scalar_types.end()) {
    throw std::invalid_argument(std::string("shapefuzz has no dtype for ") + c10::toString(type));
  }
  return static_cast<DType>(found - scalar_types.begin());
}

}  // namespace

at::ScalarType to_scalar_type(DType dtype) { return scalar_types.at(static_cast<size_t>(dtype)); }

Array to_array(const at::Tensor& tensor) {
  if (!tensor.defined()) return {};
  const c10::AutoGradMode no_grad(false);
  const Unrecorded unrecorded;
  Array array(to_dtype(tensor.scalar_type()), tensor.sizes().vec());
  const at::Tensor dense = tensor.cpu().resolve_neg().contiguous();
  if (dense.numel() > 0) std::memcpy(array.data(), dense.const_data_ptr(), dense.nbytes());
  return array;
}

at::Tensor to_tensor(const Array& array) { return Staging().tensor(array); }

Staging::Staging() : device_(device()), copies_memory_(device_name() != "cpu") {}
Staging::Staging(at::Device device) : device_(device), copies_memory_(true) {}

at::Tensor Staging::stage(const Array& storage) {
  if (!copies_memory_) return over_memory(storage);
  // Views of one storage must share memory on the device too.
  const auto staged = std::ranges::find(copies_, storage.data(),
                                        [](const Copy& copy) { return copy.storage.data(); });
  if (staged != copies_.end()) return staged->on_device;
  const at::Tensor host = over_memory(storage);
  copies_.push_back({storage, host.to(host.options().device(device_), false, /*copy=*/true)});
  return copies_.back().on_device;
}

at::Tensor Staging::tensor(const Array& array) {
  if (!array.defined()) return {};
  const Unrecorded unrecorded;
  // Not as_strided: autograd must take the tensor for a leaf of its own, not for a view.
  const at::Tensor whole = stage(array.storage());
  at::Tensor view = copies_memory_ ? whole.variable_data() : whole;
  view.unsafeGetTensorImpl()->set_allow_tensor_metadata_change(true);
  view.unsafeGetTensorImpl()->set_sizes_and_strides(array.shape(), array.strides(), array.offset());
  return view;
}

std::vector<at::Tensor> Staging::tensors(const std::vector<Array>& arrays) {
  std::vector<at::Tensor> result;
  result.reserve(arrays.size());
  for (const Array& array : arrays) result.push_back(tensor(array));
  return result;
}

void Staging::write_back() const {
  const Unrecorded unrecorded;
  for (const Copy& copy : copies_) over_memory(copy.storage).copy_(copy.on_device);
}

}  // namespace sf
