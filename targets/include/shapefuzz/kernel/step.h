// One step of SGD, Adam or AdamW on many tensors, in place, with the conventions of torch.optim.
//
// The tensors of one slot have the same shape and floating type, and any strides. Slots may differ
// in all three. A call that is refused has written nothing.
#pragma once

#include <cstdint>
#include <functional>

#include <shapefuzz/kernel/queue.h>
#include <shapefuzz/kernel/view.h>

namespace sf::kernel {

struct SgdOptions {
  double lr = 1e-3;
  double momentum = 0;
  double dampening = 0;
  double weight_decay = 0;
  bool nesterov = false;
  bool maximize = false;
};

template <class Tensor>
struct SgdSlot {
  Tensor parameter;
  Tensor gradient;
  /// Ignored while the option of that name is 0.
  Tensor momentum;
  /// What `momentum` holds means nothing yet: it starts at the gradient, undamped.
  bool momentum_is_new = false;
};

struct AdamOptions {
  double lr = 1e-3;
  double beta1 = 0.9;
  double beta2 = 0.999;
  double eps = 1e-8;
  double weight_decay = 0;
  /// AdamW: the decay shrinks the parameter, and is not added to the gradient.
  bool decoupled_weight_decay = false;
  bool amsgrad = false;
  bool maximize = false;
};

template <class Tensor>
struct AdamSlot {
  Tensor parameter;
  Tensor gradient;
  /// torch.optim's `exp_avg`, `exp_avg_sq` and `max_exp_avg_sq`. The caller starts them at zero.
  Tensor average;
  Tensor squares;
  /// Ignored without `amsgrad`.
  Tensor peak;
  /// The number of this step for this parameter, from 1. The caller counts.
  int64_t step = 1;
};

/// Gives the slot at an index, the same each time. A slot is so checked while it is still in the
/// cache, and no list of views is ever made.
template <class Slot>
using SlotAt = std::function<Slot(int64_t index)>;

void sgd_step(int64_t slots, const SlotAt<SgdSlot<View>>& slot_at, const SgdOptions& options,
              const Queue& queue);
void adam_step(int64_t slots, const SlotAt<AdamSlot<View>>& slot_at, const AdamOptions& options,
               const Queue& queue);

}  // namespace sf::kernel
