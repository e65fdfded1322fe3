// A correct collate from LibTorch operators, on any device.
#pragma once

#include "targets/collate/bind.h"

namespace sf::collation::aten {

/// Pads every axis. An undefined sample is one that lacks the field.
PaddedTensors pad(const std::vector<at::Tensor>& samples, const at::Scalar& pad_value,
                  const Padding& padding);

CollatedTensors collate(const TensorBatch& batch);

Supports supports();

}  // namespace sf::collation::aten
