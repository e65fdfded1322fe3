// Steps for a caller that can tell a plain slot sooner than it can make the slot's views.
#pragma once

#include <shapefuzz/kernel/step.h>

namespace sf::kernel {

/// A slot whose tensors have one shape and one type, and are contiguous.
template <template <class> class Slot>
struct PlainSlot {
  Slot<void*> data;
  /// 0 if the slot is not known to be plain. Its views are then asked for.
  int64_t elements = 0;
  Type type = Type::f32;
};

void sgd_step(int64_t slots, const SlotAt<PlainSlot<SgdSlot>>& plain_at,
              const SlotAt<SgdSlot<View>>& slot_at, const SgdOptions& options, const Queue& queue);
void adam_step(int64_t slots, const SlotAt<PlainSlot<AdamSlot>>& plain_at,
               const SlotAt<AdamSlot<View>>& slot_at, const AdamOptions& options,
               const Queue& queue);

}  // namespace sf::kernel
