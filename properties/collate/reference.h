// What collating must give. It copies elements bit for bit, since float64 cannot hold every i64.
#pragma once

#include <vector>

#include "properties/collate/batch.h"

namespace sf::collation {

/// For each axis, over the samples that are defined.
Shape longest_sizes(const std::vector<Array>& samples);

/// The part of one padded row that holds a sample of `shape`.
Array real_part(Array row, const Shape& shape, bool left);

/// The batch as the first axis of a target's data or mask, wherever `padding` has it.
Array batch_first(const Array& padded, const Padding& padding);

Collated reference_collate(const Batch& batch, Ragged ragged);

/// As `Target::masked_loss`, from the samples as they are, in float64.
LossAndGradients unpadded_loss(const std::vector<Array>& samples);

}  // namespace sf::collation
