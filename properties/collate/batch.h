// A collate function of arrays, as the contract calls it.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include <shapefuzz/array.h>
#include <shapefuzz/collate.h>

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

}  // namespace sf::collation
