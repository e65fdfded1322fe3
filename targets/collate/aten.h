// A correct collate from LibTorch operators, on any device.
#pragma once

#include <shapefuzz/contracts.h>

namespace sf::collation::aten {

/// Pads every axis. An undefined sample is one that lacks the field.
PaddedTensors pad(const std::vector<at::Tensor>& samples, const at::Scalar& pad_value,
                  const Padding& padding);

/// Tuples and dicts around a padder, which may be another kernel's.
CollateSamples collate_with(const PadTensors& pad_field);

Supports supports();

}  // namespace sf::collation::aten
