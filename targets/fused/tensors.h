// What the tensor functions of every kernel share.
#pragma once

#include <ATen/core/Tensor.h>
#include <c10/core/DeviceGuard.h>

#include <functional>
#include <string_view>

#include <shapefuzz/kernel/queue.h>
#include <shapefuzz/kernel/view.h>

namespace sf::fused {

/// While it is set, each of this thread's calls on CPU tensors asks it for a queue, in place of
/// LibTorch's threads.
inline thread_local std::function<kernel::Queue()> cpu_queue_override;

/// For each of this thread's calls, on any device.
inline thread_local kernel::detail::TestSwitches test_switches;

/// One call of a kernel, on the device of its first tensor and that device's current stream.
class Call {
 public:
  Call(std::string_view name, const at::Tensor& first);

  const kernel::Queue& queue() const { return queue_; }

  /// Valid while the tensor lives and keeps its shape. Refuses one that is undefined, on another
  /// device, not plain strided memory or of a dtype that no kernel has. `index` numbers it within
  /// a list.
  kernel::View view(std::string_view name, const at::Tensor& tensor, int64_t index = -1) const;

  /// The same for a call that has no derivative: it also refuses a tensor that autograd follows.
  kernel::View view_without_gradient(std::string_view name, const at::Tensor& tensor,
                                     int64_t index = -1) const;

 private:
  std::string_view name_;
  at::Device device_;
  c10::OptionalDeviceGuard guard_;
  kernel::Queue queue_;
};

}  // namespace sf::fused
