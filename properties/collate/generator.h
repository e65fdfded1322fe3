// Batches of variable-length samples.
#pragma once

#include <string>

#include <shapefuzz/property.h>

#include "properties/collate/batch.h"

namespace sf::collation {

/// `extremes` allows NaN, the infinities and the dtype's limits in the samples.
Batch draw_batch(Source& src, const Supports& supports, bool extremes = true);

/// A batch that the target should refuse, and what is wrong with it.
struct InvalidBatch {
  Batch batch;
  std::string flaw;
  /// For mixed dtypes, where a result that loses nothing is as good as a refusal.
  bool may_promote = false;
};
InvalidBatch draw_invalid_batch(Source& src, const Supports& supports);

void describe(const Batch& batch, Description& description);
void describe(const InvalidBatch& invalid, Description& description);

}  // namespace sf::collation
