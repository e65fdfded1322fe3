// Binds a segmentation metric of tensors to the contract.
#pragma once

#include <ATen/core/Tensor.h>

#include <functional>
#include <vector>

#include "properties/segmentation/contract.h"

namespace sf::segment {

using ScoreTensors = ScoresOf<at::Tensor>;

struct MaskTensors {
  at::Tensor pred;
  at::Tensor target;
  /// That of the options, on the masks' device.
  at::Tensor palette;
};

using Metric = std::function<ScoreTensors(const MaskTensors&, const Options&)>;
using RunningMetric = std::function<ScoreTensors(const std::vector<MaskTensors>&, const Options&)>;

/// `running` takes a batch in parts, and is left empty for a metric without state.
Target bind_metric(const Metric& metric, const Supports& supports,
                   const RunningMetric& running = {});

}  // namespace sf::segment
