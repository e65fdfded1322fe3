#include "targets/fused/tensors.h"

#include <ATen/Parallel.h>
#include <c10/core/GradMode.h>

#include <optional>
#include <string>

#include "targets/kernel/refuse.h"

#ifdef SHAPEFUZZ_TORCH_HAS_CUDA
#include <c10/cuda/CUDAStream.h>
#endif

namespace sf::fused {
namespace {

using kernel::refuse;

std::optional<kernel::Type> type_of(at::ScalarType type) {
  using enum kernel::Type;
  switch (type) {
    case at::kBool:
      return boolean;
    case at::kByte:
      return u8;
    case at::kChar:
      return i8;
    case at::kShort:
      return i16;
    case at::kInt:
      return i32;
    case at::kLong:
      return i64;
    case at::kHalf:
      return f16;
    case at::kBFloat16:
      return bf16;
    case at::kFloat:
      return f32;
    case at::kDouble:
      return f64;
    default:
      return std::nullopt;
  }
}

std::string label_of(std::string_view name, int64_t index) {
  return std::string(name) + (index < 0 ? "" : " " + std::to_string(index));
}

kernel::Queue queue_on(std::string_view call, at::Device device) {
  if (device.is_cpu()) {
    if (cpu_queue_override) return cpu_queue_override();
    return {.threads = at::in_parallel_region() ? 1 : at::get_num_threads()};
  }
#ifdef SHAPEFUZZ_TORCH_HAS_CUDA
  if (device.is_cuda()) {
    return {.is_cuda = true, .stream = c10::cuda::getCurrentCUDAStream(device.index()).stream()};
  }
#endif
  refuse(call, "there is no kernel for tensors on ", device.str());
}

}  // namespace

// An undefined tensor is refused by name when its view is asked for.
Call::Call(std::string_view name, const at::Tensor& first)
    : name_(name),
      device_(first.defined() ? first.device() : at::kCPU),
      queue_(queue_on(name, device_)) {
  queue_.for_tests = test_switches;
  if (!device_.is_cpu()) guard_.reset_device(device_);
}

kernel::View Call::view(std::string_view name, const at::Tensor& tensor, int64_t index) const {
  if (!tensor.defined()) refuse(name_, label_of(name, index), " is missing");
  if (tensor.device() != device_) {
    refuse(name_, label_of(name, index), " is on ", tensor.device().str(),
           " but the first tensor is on ", device_.str());
  }
  if (tensor.layout() != at::kStrided || tensor.is_nested() || tensor.is_neg() ||
      tensor._is_zerotensor() || !tensor.has_storage()) {
    refuse(name_, label_of(name, index),
           " is sparse, nested or lazily negated; pass a plain dense tensor");
  }
  const std::optional<kernel::Type> type = type_of(tensor.scalar_type());
  if (!type) {
    refuse(name_, label_of(name, index), " is ", c10::toString(tensor.scalar_type()),
           ", which no kernel takes");
  }
  const at::IntArrayRef sizes = tensor.sizes();
  const at::IntArrayRef strides = tensor.strides();
  return {.data = tensor.data_ptr(),
          .type = *type,
          .sizes = {sizes.data(), sizes.size()},
          .strides = {strides.data(), strides.size()}};
}

kernel::View Call::view_without_gradient(std::string_view name, const at::Tensor& tensor,
                                         int64_t index) const {
  const kernel::View result = view(name, tensor, index);
  if ((tensor.requires_grad() && c10::GradMode::is_enabled()) ||
      tensor._fw_grad(/*level=*/0).defined()) {
    refuse(name_, label_of(name, index),
           " requires a gradient, but this call has no derivative; detach it or use no-grad");
  }
  return result;
}

}  // namespace sf::fused
