// The fused optimizer steps, on tensors. shapefuzz/kernel/step.h describes the slots and the
// options.
//
// Neither is differentiable: each refuses a tensor that autograd follows, so call it under no-grad.
// Each raises the version of what it writes, so a graph that saved the old values notices.
#pragma once

#include <ATen/core/Tensor.h>

#include <span>

#include <shapefuzz/kernel/step.h>

namespace sf::fused {

using kernel::AdamOptions;
using kernel::SgdOptions;
using AdamSlot = kernel::AdamSlot<at::Tensor>;
using SgdSlot = kernel::SgdSlot<at::Tensor>;

void sgd_step(std::span<const SgdSlot> slots, const SgdOptions& options = {});
/// AdamW with `decoupled_weight_decay`.
void adam_step(std::span<const AdamSlot> slots, const AdamOptions& options = {});

}  // namespace sf::fused
