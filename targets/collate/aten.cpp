#include "targets/collate/aten.h"

#include <ATen/ops/full.h>
#include <ATen/ops/tensor.h>
#include <ATen/ops/zeros.h>

#include <algorithm>

namespace sf::collation::aten {
namespace {

/// The longest size of each axis.
Shape common_shape(const std::vector<at::Tensor>& samples, const at::Tensor& model) {
  Shape longest = model.sizes().vec();
  for (size_t row = 0; row < samples.size(); ++row) {
    const at::Tensor& sample = samples[row];
    if (!sample.defined()) continue;
    TORCH_CHECK(sample.dim() == model.dim(), "pad: sample ", row, " has shape ", sample.sizes(),
                " but another has ", model.sizes(), "; all must have the same rank");
    TORCH_CHECK(sample.dtype() == model.dtype(), "pad: sample ", row, " is ", sample.dtype(),
                " but another is ", model.dtype());
    for (int64_t axis = 0; axis < model.dim(); ++axis) {
      longest[axis] = std::max(longest[axis], sample.size(axis));
    }
  }
  return longest;
}

at::Tensor slot_of(const at::Tensor& padded, int64_t row, at::IntArrayRef sizes, bool left) {
  at::Tensor slot = padded.select(0, row);
  for (int64_t axis = 0; axis < std::ssize(sizes); ++axis) {
    const int64_t start = left ? slot.size(axis) - sizes[axis] : 0;
    slot = slot.narrow(axis, start, sizes[axis]);
  }
  return slot;
}

CollatedTensors collate_fields(const TensorBatch& batch, const PadTensors& pad_field) {
  TORCH_CHECK(!batch.samples.empty(), "collate: there is no sample");
  std::map<std::string, std::vector<at::Tensor>> columns;
  for (size_t row = 0; row < batch.samples.size(); ++row) {
    const TensorSample& sample = batch.samples[row];
    TORCH_CHECK(batch.structure == Structure::dict || sample.size() == batch.samples[0].size(),
                "collate: sample ", row, " has ", sample.size(), " fields but sample 0 has ",
                batch.samples[0].size());
    for (const auto& [key, value] : sample) {
      columns.try_emplace(key, batch.samples.size()).first->second[row] = value;
    }
  }
  CollatedTensors collated;
  for (const auto& [key, values] : columns) {
    collated[key] = pad_field(values, batch.pad_values.at(key), batch.padding);
  }
  return collated;
}

}  // namespace

PaddedTensors pad(const std::vector<at::Tensor>& samples, const at::Scalar& pad_value,
                  const Padding& padding) {
  const auto model =
      std::ranges::find_if(samples, [](const at::Tensor& one) { return one.defined(); });
  TORCH_CHECK(model != samples.end(), "pad: there is no sample");
  const int64_t count = std::ssize(samples);
  const int64_t rank = model->dim();
  Shape shape = common_shape(samples, *model);
  if (rank > 0) shape[0] = (shape[0] + padding.multiple - 1) / padding.multiple * padding.multiple;
  shape.insert(shape.begin(), count);

  at::Tensor data = at::full(shape, pad_value, model->options());
  at::Tensor mask = at::zeros(shape, model->options().dtype(at::kBool));
  std::vector<int64_t> lengths(count * rank, 0);
  for (int64_t row = 0; row < count; ++row) {
    const at::Tensor& sample = samples[row];
    if (!sample.defined()) continue;
    slot_of(data, row, sample.sizes(), padding.left).copy_(sample);
    slot_of(mask, row, sample.sizes(), padding.left).fill_(true);
    std::ranges::copy(sample.sizes(), lengths.begin() + (row * rank));
  }
  if (padding.time_first && rank > 0) {
    data = data.transpose(0, 1).contiguous();
    mask = mask.transpose(0, 1).contiguous();
  }
  return {data, at::tensor(lengths, model->options().dtype(at::kLong)).view({count, rank}), mask};
}

CollateSamples collate_with(const PadTensors& pad_field) {
  return [=](const TensorBatch& batch) { return collate_fields(batch, pad_field); };
}

Supports supports() {
  return {.ragged = Ragged::any_axis,
          .fields = true,
          .optional_fields = true,
          .scalars = true,
          .pad_values = PadValues::any,
          .left_padding = true,
          .multiples = true,
          .time_first = true,
          .lengths = true,
          .mask = true};
}

SHAPEFUZZ_TARGET("collate/aten", sf::collate(collate_with(pad), supports()));

}  // namespace sf::collation::aten
