// Batches of variable-length samples.
#pragma once

#include <string>

#include <shapefuzz/property.h>

#include "properties/collate/batch.h"

namespace sf::collation {

/// `extremes` allows NaN, the infinities and the dtype's limits in the samples.
Batch draw_batch(Source& src, const Supports& supports, bool extremes = true);

/// Long samples along different axes pad to the product of their lengths, which no one collates.
bool pads_to_a_sane_size(const std::vector<Array>& samples);

/// A batch that the target should refuse, and what is wrong with it.
struct InvalidBatch {
  Batch batch;
  std::string flaw;
  /// Whether a result that loses nothing is as good as a refusal.
  bool may_accept = false;
};
InvalidBatch draw_invalid_batch(Source& src, const Supports& supports);

void describe(const Batch& batch, Description& description);
void describe(const InvalidBatch& invalid, Description& description);

}  // namespace sf::collation
