// The collate contract, on arrays: docs/collate.md.
//
// Start with `collate` at the end of contract.cpp, which lists the properties. generator.cpp draws
// a batch, invalid.cpp one to refuse, reference.cpp pads it, and describe.cpp shows it in a
// finding.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include <shapefuzz/array.h>
#include <shapefuzz/collate.h>
#include <shapefuzz/property.h>

namespace sf::collation {

using Sample = SampleOf<Array>;

struct Batch {
  Structure structure = Structure::tensor;
  std::vector<Sample> samples;
  /// For each key, a scalar of that field's dtype.
  std::map<std::string, Array> pad_values;
  Padding padding;
};

using Padded = PaddedOf<Array>;
using Collated = std::map<std::string, Padded>;

struct LossAndGradients {
  Array loss;
  /// One for each sample; undefined where none arrived.
  std::vector<Array> gradients;
};

struct Target {
  std::function<Collated(const Batch&)> collate;
  /// For a batch of bare tensors: the mean of (x - 1)^2 over the real elements of the collated
  /// data, differentiated through the collate. The array says which elements are real, for a
  /// target with no mask of its own. Left empty by a target that is not differentiable.
  std::function<LossAndGradients(const Batch&, const Array& real)> masked_loss;
  Supports supports;
};

/// The field of each sample; undefined where a sample lacks it.
std::vector<Array> column(const Batch& batch, const std::string& key);

// The reference. It copies elements bit for bit, since float64 cannot hold every i64.

/// For each axis, over the samples that are defined.
Shape longest_sizes(const std::vector<Array>& samples);

/// The part of one padded row that holds a sample of `shape`.
Array real_part(Array row, const Shape& shape, bool left);

/// The batch as the first axis of a target's data or mask, wherever `padding` has it.
Array batch_first(const Array& padded, const Padding& padding);

Collated reference_collate(const Batch& batch, Ragged ragged);

/// As `Target::masked_loss`, from the samples as they are, in float64.
LossAndGradients unpadded_loss(const std::vector<Array>& samples);

// The generators.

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

namespace sf {

/// Throws std::invalid_argument if what the target declares contradicts itself.
Contract collate(const collation::Target& target);

}  // namespace sf
