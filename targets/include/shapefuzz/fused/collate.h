// The fused pad, on tensors.
#pragma once

#include <ATen/core/Tensor.h>

#include <shapefuzz/kernel/pad.h>

namespace sf::fused {

using kernel::PadOptions;

/// An undefined sample is one that is absent. `data` is differentiable in the samples.
kernel::Padded<at::Tensor> pad(at::TensorList samples, const at::Scalar& pad_value = 0,
                               const PadOptions& options = {});

}  // namespace sf::fused
