// A correct confusion matrix, IoU and Dice from LibTorch operators, on any device.
#pragma once

#include <shapefuzz/contracts.h>

#include "properties/segmentation/contract.h"

namespace sf::segment::aten {

/// i64, and shaped as `ScoreTensors::confusion`.
at::Tensor confusion_matrix(const MaskTensors& masks, const Options& options);

ScoreTensors score(const MaskTensors& masks, const Options& options);
/// The scores of all the updates as one batch.
ScoreTensors accumulate(const std::vector<MaskTensors>& updates, const Options& options);

Supports supports();

}  // namespace sf::segment::aten
