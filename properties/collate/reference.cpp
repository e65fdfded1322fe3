#include <algorithm>

#include "properties/collate/contract.h"

namespace sf::collation {
namespace {

Padded reference_pad(const std::vector<Array>& samples, const Array& pad_value,
                     const Padding& padding, Ragged ragged) {
  Shape shape = longest_sizes(samples);
  const int64_t rank = std::ssize(shape);
  while (rank > 0 && shape[0] % padding.multiple != 0) ++shape[0];
  const int64_t measured = ragged == Ragged::first_axis ? std::min<int64_t>(rank, 1) : rank;
  const int64_t count = std::ssize(samples);
  shape.insert(shape.begin(), count);

  Padded padded{.data = pad_value.expand(shape).copy(),
                .lengths = Array(i64, {count, measured}),
                .mask = Array(boolean, Shape(shape.begin(), shape.begin() + 1 + measured))};
  for (int64_t row = 0; row < count; ++row) {
    const Array& sample = samples[row];
    if (!sample.defined()) continue;
    const Shape sizes(sample.shape().begin(), sample.shape().begin() + measured);
    real_part(padded.data[row], sample.shape(), padding.left).assign(sample);
    real_part(padded.mask[row], sizes, padding.left).assign(std::vector<int64_t>(numel(sizes), 1));
    padded.lengths[row].assign(sizes);
  }
  if (ragged == Ragged::first_axis && rank > 0) padded.lengths = padded.lengths.reshape({count});
  padded.data = batch_first(padded.data, padding);
  padded.mask = batch_first(padded.mask, padding);
  return padded;
}

}  // namespace

std::vector<Array> column(const Batch& batch, const std::string& key) {
  std::vector<Array> values;
  for (const Sample& sample : batch.samples) {
    const auto found = std::ranges::find(sample, key, &Sample::value_type::first);
    values.push_back(found == sample.end() ? Array() : found->second);
  }
  return values;
}

Shape longest_sizes(const std::vector<Array>& samples) {
  Shape longest;
  for (const Array& sample : samples) {
    longest.resize(std::max(longest.size(), sample.shape().size()));
    for (int64_t axis = 0; axis < sample.rank(); ++axis) {
      longest[axis] = std::max(longest[axis], sample.size(axis));
    }
  }
  return longest;
}

Array real_part(Array row, const Shape& shape, bool left) {
  for (int64_t axis = 0; axis < std::ssize(shape); ++axis) {
    row = row.narrow(axis, left ? row.size(axis) - shape[axis] : 0, shape[axis]);
  }
  return row;
}

Array batch_first(const Array& padded, const Padding& padding) {
  return padding.time_first && padded.rank() > 1 ? padded.move_axis(1, 0) : padded;
}

Collated reference_collate(const Batch& batch, Ragged ragged) {
  Collated collated;
  for (const auto& [key, pad_value] : batch.pad_values) {
    collated[key] = reference_pad(column(batch, key), pad_value, batch.padding, ragged);
  }
  return collated;
}

LossAndGradients unpadded_loss(const std::vector<Array>& samples) {
  double count = 0;
  for (const Array& sample : samples) count += static_cast<double>(sample.numel());
  count = std::max(count, 1.0);
  std::vector<double> loss = {0};
  LossAndGradients result;
  for (const Array& sample : samples) {
    std::vector<double> values = sample.reals();
    for (double& value : values) {
      loss[0] += (value - 1) * (value - 1) / count;
      value = 2 * (value - 1) / count;
    }
    result.gradients.push_back(Array::from_reals(f64, sample.shape(), values));
  }
  result.loss = Array::from_reals(f64, {}, loss);
  return result;
}

}  // namespace sf::collation
