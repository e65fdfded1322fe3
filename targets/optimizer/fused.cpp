#include <c10/core/GradMode.h>
#include <c10/core/InferenceMode.h>

#include <algorithm>
#include <optional>
#include <tuple>

#include <shapefuzz/fused/optimizer.h>

#include "targets/fused/tensors.h"
#include "targets/kernel/refuse.h"
#include "targets/optimizer/kernel/shortcut.h"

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
    void* data = data_if_known(tensor);
    if (data == nullptr) return read_slowly(name, tensor, index);
    const at::IntArrayRef sizes = tensor.sizes();
    const at::IntArrayRef strides = tensor.strides();
    return {.data = data,
            .type = kind_->type,
            .sizes = {sizes.data(), sizes.size()},
            .strides = {strides.data(), strides.size()}};
  }

  [[gnu::always_inline]] View written(std::string_view name, const at::Tensor& tensor,
                                      int64_t index) {
    // Raising its version would throw too, but only after the write.
    if (tensor.defined() && is_read_only(tensor)) {
      kernel::refuse(name_, name, " ", index,
                     " is an inference tensor, which only inference mode may write; clone it");
    }
    return read(name, tensor, index);
  }

  /// The memory of a contiguous tensor that needs no questions, and has the parameter's shape; or
  /// else null. The two are of one kind, so either both may be written or neither.
  [[gnu::always_inline]] void* run_like(const at::Tensor& parameter,
                                        const at::Tensor& tensor) const {
    void* data = data_if_known(tensor);
    if (data == nullptr || !tensor.unsafeGetTensorImpl()->is_contiguous()) return nullptr;
    const at::IntArrayRef sizes = tensor.sizes();
    const at::IntArrayRef wanted = parameter.sizes();
    if (sizes.size() != wanted.size()) return nullptr;
    // `==` would call memcmp.
    for (size_t axis = 0; axis < sizes.size(); ++axis) {
      if (sizes[axis] != wanted[axis]) return nullptr;
    }
    return data;
  }

  /// `rest_of` gives the slot's addresses, from that of its parameter. It is not plain if any that
  /// the step needs is null.
  template <template <class> class Slot, class RestOf>
  [[gnu::always_inline]] kernel::PlainSlot<Slot> plain(const at::Tensor& parameter,
                                                       const RestOf& rest_of) const {
    void* data = run_like(parameter, parameter);
    if (data == nullptr || is_read_only(parameter)) return {};
    return {rest_of(data), parameter.numel(), kind_->type};
  }

 private:
  /// Null unless it is of the kind of the one before, and autograd does not follow it.
  [[gnu::always_inline]] void* data_if_known(const at::Tensor& tensor) const {
    const c10::TensorImpl& impl = *tensor.unsafeGetTensorImpl();
    c10::StorageImpl* storage = impl.unsafe_storage().unsafeGetStorageImpl();
    if (!kind_ || !kind_->holds(impl) || storage == nullptr || storage->nbytes() == 0 ||
        (impl.autograd_meta() != nullptr && is_followed(tensor))) {
      return nullptr;
    }
    return static_cast<std::byte*>(storage->mutable_data()) +
           (impl.storage_offset() * kind_->element_bytes);
  }

  static bool is_read_only(const at::Tensor& tensor) {
    return tensor.is_inference() && !c10::InferenceMode::is_enabled();
  }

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
  constexpr size_t together = 16;
  const auto fetch = [](const at::Tensor& tensor) {
    const c10::VariableVersion& version = tensor.unsafeGetTensorImpl()->version_counter();
    if (version.enabled()) std::ignore = version.current_version();
  };
  for (size_t first = 0; first < slots.size(); first += together) {
    const auto some = slots.subspan(first, std::min(together, slots.size() - first));
    // An atomic addition lets no later load start before it is done, so all are loaded first.
    for (const Slot& slot : some) (fetch(slot.*members), ...);
    for (const Slot& slot : some) ((slot.*members).unsafeGetTensorImpl()->bump_version(), ...);
  }
}

}  // namespace

void sgd_step(std::span<const SgdSlot> slots, const SgdOptions& options) {
  CallInPlace call("sgd_step", slots);
  const bool has_momentum = options.momentum != 0;
  const auto plain_at = [&](int64_t index) {
    prefetch_after<&SgdSlot::parameter, &SgdSlot::gradient, &SgdSlot::momentum>(slots, index);
    const SgdSlot& slot = slots[index];
    return call.plain<kernel::SgdSlot>(slot.parameter, [&](void* data) -> kernel::SgdSlot<void*> {
      return {data, call.run_like(slot.parameter, slot.gradient),
              has_momentum ? call.run_like(slot.parameter, slot.momentum) : nullptr,
              slot.momentum_is_new};
    });
  };
  const auto slot_at = [&](int64_t index) -> kernel::SgdSlot<View> {
    const SgdSlot& slot = slots[index];
    return {call.written("parameter", slot.parameter, index),
            call.read("gradient", slot.gradient, index),
            has_momentum ? call.written("momentum", slot.momentum, index) : View{},
            slot.momentum_is_new};
  };
  kernel::sgd_step(std::ssize(slots), plain_at, slot_at, options, call.queue());
  raise_versions<&SgdSlot::parameter>(slots);
  if (has_momentum) raise_versions<&SgdSlot::momentum>(slots);
}

void adam_step(std::span<const AdamSlot> slots, const AdamOptions& options) {
  CallInPlace call("adam_step", slots);
  const auto plain_at = [&](int64_t index) {
    prefetch_after<&AdamSlot::parameter, &AdamSlot::gradient, &AdamSlot::average,
                   &AdamSlot::squares>(slots, index);
    const AdamSlot& slot = slots[index];
    return call.plain<kernel::AdamSlot>(slot.parameter, [&](void* data) -> kernel::AdamSlot<void*> {
      return {data,
              call.run_like(slot.parameter, slot.gradient),
              call.run_like(slot.parameter, slot.average),
              call.run_like(slot.parameter, slot.squares),
              options.amsgrad ? call.run_like(slot.parameter, slot.peak) : nullptr,
              slot.step};
    });
  };
  const auto slot_at = [&](int64_t index) -> kernel::AdamSlot<View> {
    const AdamSlot& slot = slots[index];
    return {call.written("parameter", slot.parameter, index),
            call.read("gradient", slot.gradient, index),
            call.written("average", slot.average, index),
            call.written("squares", slot.squares, index),
            options.amsgrad ? call.written("peak", slot.peak, index) : View{},
            slot.step};
  };
  kernel::adam_step(std::ssize(slots), plain_at, slot_at, options, call.queue());
  raise_versions<&AdamSlot::parameter, &AdamSlot::average, &AdamSlot::squares>(slots);
  if (options.amsgrad) raise_versions<&AdamSlot::peak>(slots);
}

}  // namespace sf::fused
