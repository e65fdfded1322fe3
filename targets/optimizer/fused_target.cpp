#include <shapefuzz/fused/optimizer.h>

#include "targets/fused/settings.h"
#include "targets/optimizer/aten.h"

namespace sf::optimization {
namespace {

void sgd(const Options& options, const std::vector<aten::Slot*>& slots) {
  std::vector<fused::SgdSlot> tensors;
  tensors.reserve(slots.size());
  for (const aten::Slot* slot : slots) {
    tensors.push_back(
        {slot->parameter, slot->parameter.grad(), slot->state.momentum, slot->momentum_is_new});
  }
  fused::sgd_step(tensors, {.lr = options.lr,
                            .momentum = options.momentum,
                            .dampening = options.dampening,
                            .weight_decay = options.weight_decay,
                            .nesterov = options.nesterov,
                            .maximize = options.maximize});
}

void update(Algorithm algorithm, const Options& options, const std::vector<aten::Slot*>& slots) {
  if (algorithm == Algorithm::sgd) return sgd(options, slots);
  std::vector<fused::AdamSlot> tensors;
  tensors.reserve(slots.size());
  for (const aten::Slot* slot : slots) {
    const Buffers& state = slot->state;
    tensors.push_back({slot->parameter, slot->parameter.grad(), state.average, state.squares,
                       state.peak, slot->steps});
  }
  fused::adam_step(tensors, {.lr = options.lr,
                             .beta1 = options.beta1,
                             .beta2 = options.beta2,
                             .eps = options.eps,
                             .weight_decay = options.weight_decay,
                             .decoupled_weight_decay = algorithm == Algorithm::adamw,
                             .amsgrad = options.amsgrad,
                             .maximize = options.maximize});
}

Contract contract() {
  Supports supports = aten::supports();
  supports.algorithms = {Algorithm::adam, Algorithm::sgd, Algorithm::adamw};
  return optimizer(aten::optimizer_with(update), supports);
}

SHAPEFUZZ_TARGET("optimizer/fused", fused::with_drawn_settings(contract()));

}  // namespace
}  // namespace sf::optimization
