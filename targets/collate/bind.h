// Binds a collate function of tensors to the contract.
#pragma once

#include <ATen/core/Tensor.h>

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "properties/collate/contract.h"

namespace sf::collation {

using TensorSample = SampleOf<at::Tensor>;
using PaddedTensors = PaddedOf<at::Tensor>;
using CollatedTensors = std::map<std::string, PaddedTensors>;

struct TensorBatch {
  Structure structure = Structure::tensor;
  std::vector<TensorSample> samples;
  std::map<std::string, at::Scalar> pad_values;
  Padding padding;
};

using CollateSamples = std::function<CollatedTensors(const TensorBatch&)>;
using PadTensors = std::function<PaddedTensors(const std::vector<at::Tensor>&,
                                               const at::Scalar& pad, const Padding&)>;

Target bind_collate(const CollateSamples& collate, const Supports& supports);
/// For a function of bare tensors.
Target bind_padder(const PadTensors& pad, const Supports& supports);

}  // namespace sf::collation
