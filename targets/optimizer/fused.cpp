#include <c10/core/GradMode.h>
#include <c10/core/InferenceMode.h>

#include <algorithm>
#include <optional>

#include <shapefuzz/fused/optimizer.h>

#include "targets/fused/tensors.h"
#include "targets/kernel/refuse.h"

namespace sf::fused {
namespace {

using kernel::View;

/// What Call::view's answer depends on, but for the memory and the shape.
struct Kind {
  c10::DispatchKeySet keys;
  caffe2::TypeMeta dtype;
  at::Device device;
  kernel::Type type;
  int64_t element_bytes;

  bool holds(const c10::TensorImpl& tensor) const {
    return tensor.key_set() == keys && tensor.dtype() == dtype && tensor.device() == device;
  }
};

/// A call that writes to its arguments. Asking LibTorch about a small tensor takes longer than
/// updating it, so one of the same kind as the one before is not asked everything again.
class CallInPlace {
 public:
  template <class Slot>
  CallInPlace(std::string_view name, std::span<const Slot> slots)
      : name_(name), call_(name, slots.empty() ? at::Tensor() : slots[0].parameter) {}

  const kernel::Queue& queue() const { return call_.queue(); }

  [[gnu::always_inline]] View read(std::string_view name, const at::Tensor& tensor, int64_t index) {
    const c10::TensorImpl& impl = *tensor.unsafeGetTensorImpl();
    c10::StorageImpl* storage = impl.unsafe_storage().unsafeGetStorageImpl();
    if (!kind_ || !kind_->holds(impl) || storage == nullptr || storage->nbytes() == 0 ||
        (impl.autograd_meta() != nullptr && is_followed(tensor))) {
      return read_slowly(name, tensor, index);
    }
    const at::IntArrayRef sizes = impl.sizes();
    const at::IntArrayRef strides = impl.strides();
    return {.data = static_cast<std::byte*>(storage->mutable_data()) +
                    (impl.storage_offset() * kind_->element_bytes),
            .type = kind_->type,
            .sizes = {sizes.data(), sizes.size()},
            .strides = {strides.data(), strides.size()}};
  }

  [[gnu::always_inline]] View written(std::string_view name, const at::Tensor& tensor,
                                      int64_t index) {
    // Raising its version would throw too, but only after the write.
    if (tensor.defined() && tensor.is_inference() && !c10::InferenceMode::is_enabled()) {
      kernel::refuse(name_, name, " ", index,
                     " is an inference tensor, which only inference mode may write; clone it");
    }
    return read(name, tensor, index);
  }

 private:
  bool is_followed(const at::Tensor& tensor) const {
    return (records_ && tensor.requires_grad()) || tensor._fw_grad(/*level=*/0).defined();
  }

  [[gnu::noinline]] View read_slowly(std::string_view name, const at::Tensor& tensor,
                                     int64_t index) {
    const View view = call_.view_without_gradient(name, tensor, index);
    kind_ = {tensor.key_set(), tensor.dtype(), tensor.device(), view.type,
             kernel::size_of(view.type)};
    return view;
  }

  std::string_view name_;
  Call call_;
  bool records_ = c10::GradMode::is_enabled();
  std::optional<Kind> kind_;
};

/// A tensor's header and its storage's are allocations of their own, which the processor cannot
/// foresee. The second is found through the first, and so is asked for later.
template <auto... members, class Slot>
void prefetch_after(std::span<const Slot> slots, size_t index) {
  constexpr size_t ahead = 3;
  if (index + (2 * ahead) >= slots.size()) return;
  const auto prefetch = [](const at::Tensor& far, const at::Tensor& near) {
    const auto* header = reinterpret_cast<const char*>(far.unsafeGetTensorImpl());
    for (const size_t byte : {size_t{0}, size_t{64}, size_t{128}, sizeof(c10::TensorImpl) - 1}) {
      __builtin_prefetch(header + byte);
    }
    if (const c10::Storage& storage = near.unsafeGetTensorImpl()->unsafe_storage()) {
      const auto* bytes = reinterpret_cast<const char*>(storage.unsafeGetStorageImpl());
      __builtin_prefetch(bytes);
      __builtin_prefetch(bytes + 64);
    }
  };
  (prefetch(slots[index + (2 * ahead)].*members, slots[index + ahead].*members), ...);
}

template <auto... members, class Slot>
void raise_versions(std::span<const Slot> slots) {
  constexpr size_t ahead = 8;
  for (size_t index = 0; index < slots.size(); ++index) {
    // An atomic addition lets no later load start before it is done.
    const Slot& later = slots[std::min(index + ahead, slots.size() - 1)];
    (__builtin_prefetch(&(later.*members).unsafeGetTensorImpl()->version_counter()), ...);
    ((slots[index].*members).unsafeGetTensorImpl()->bump_version(), ...);
  }
}

}  // namespace

void sgd_step(std::span<const SgdSlot> slots, const SgdOptions& options) {
  CallInPlace call("sgd_step", slots);
  const bool has_momentum = options.momentum != 0;
  const auto slot_at = [&](int64_t index) -> kernel::SgdSlot<View> {
    prefetch_after<&SgdSlot::parameter, &SgdSlot::gradient, &SgdSlot::momentum>(slots, index);
    const SgdSlot& slot = slots[index];
    return {call.written("parameter", slot.parameter, index),
            call.read("gradient", slot.gradient, index),
            has_momentum ? call.written("momentum", slot.momentum, index) : View{},
            slot.momentum_is_new};
  };
  kernel::sgd_step(std::ssize(slots), slot_at, options, call.queue());
  raise_versions<&SgdSlot::parameter>(slots);
  if (has_momentum) raise_versions<&SgdSlot::momentum>(slots);
}

void adam_step(std::span<const AdamSlot> slots, const AdamOptions& options) {
  CallInPlace call("adam_step", slots);
  const auto slot_at = [&](int64_t index) -> kernel::AdamSlot<View> {
    prefetch_after<&AdamSlot::parameter, &AdamSlot::gradient, &AdamSlot::average,
                   &AdamSlot::squares>(slots, index);
    const AdamSlot& slot = slots[index];
    return {call.written("parameter", slot.parameter, index),
            call.read("gradient", slot.gradient, index),
            call.written("average", slot.average, index),
            call.written("squares", slot.squares, index),
            options.amsgrad ? call.written("peak", slot.peak, index) : View{},
            slot.step};
  };
  kernel::adam_step(std::ssize(slots), slot_at, options, call.queue());
  raise_versions<&AdamSlot::parameter, &AdamSlot::average, &AdamSlot::squares>(slots);
  if (options.amsgrad) raise_versions<&AdamSlot::peak>(slots);
}

}  // namespace sf::fused
