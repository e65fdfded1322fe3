// A correct optimizer from LibTorch operators, on any device.
#pragma once

#include <shapefuzz/contracts.h>

#include "properties/optimizer/program.h"

namespace sf::optimization::aten {

/// A parameter with its state. A buffer is undefined until an option needs it.
struct Slot {
  at::Tensor parameter;
  Buffers state;
  /// The steps in which it had a gradient, the current one among them.
  int64_t steps = 0;
  /// `state.momentum` was made for the current step.
  bool momentum_is_new = false;
};

/// One step for those parameters of a group that have a gradient. Runs under no-grad.
using Update = std::function<void(Algorithm, const Options&, const std::vector<Slot*>&)>;
void update(Algorithm algorithm, const Options& options, const std::vector<Slot*>& slots);

/// Groups, state and checkpoints around an update, which may be another kernel's.
MakeOptimizer optimizer_with(const Update& update);

Supports supports();

}  // namespace sf::optimization::aten
