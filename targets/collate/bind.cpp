// Binds a collate function of tensors to the contract.
#include <ATen/TensorOperators.h>
#include <ATen/ops/where.h>

#include <stdexcept>

#include <shapefuzz/aten.h>
#include <shapefuzz/contracts.h>

#include "properties/collate/contract.h"

namespace sf::collation {
namespace {

TensorBatch stage(const Batch& batch, Staging& staging) {
  TensorBatch staged{.structure = batch.structure, .padding = batch.padding};
  for (const Sample& sample : batch.samples) {
    TensorSample& tensors = staged.samples.emplace_back();
    for (const auto& [key, value] : sample) tensors.emplace_back(key, staging.tensor(value));
  }
  for (const auto& [key, value] : batch.pad_values) {
    staged.pad_values[key] =
        is_floating(value.dtype()) ? at::Scalar(value.reals()[0]) : at::Scalar(value.integers()[0]);
  }
  return staged;
}

Collated run(const CollateSamples& collate, const Batch& batch) {
  Staging staging;
  Collated collated;
  for (const auto& [key, padded] : collate(stage(batch, staging))) {
    collated[key] = {to_array(padded.data), to_array(padded.lengths), to_array(padded.mask)};
  }
  staging.write_back();
  return collated;
}

LossAndGradients masked_loss(const CollateSamples& collate, const Batch& batch, const Array& real) {
  Staging staging;
  TensorBatch staged = stage(batch, staging);
  for (TensorSample& sample : staged.samples) sample[0].second.set_requires_grad(true);
  const PaddedTensors padded = collate(staged).at("");

  at::Tensor mask = padded.mask.defined() ? padded.mask : staging.tensor(real);
  while (mask.dim() < padded.data.dim()) mask = mask.unsqueeze(-1);
  mask = mask.expand_as(padded.data);
  // Selected, not multiplied: the padding may be NaN.
  const at::Tensor error = at::where(mask, padded.data - 1, 0);
  const at::Tensor loss = error.square().sum() / mask.sum().clamp_min(1);
  if (loss.requires_grad()) loss.backward();

  LossAndGradients result{.loss = to_array(loss)};
  for (const TensorSample& sample : staged.samples) {
    result.gradients.push_back(to_array(sample[0].second.grad()));
  }
  return result;
}

void require(bool condition, const char* complaint) {
  if (!condition) throw std::invalid_argument(std::string("collate: ") + complaint);
}

}  // namespace
}  // namespace sf::collation

namespace sf {

Contract collate(const collation::CollateSamples& function, const collation::Supports& supports) {
  using namespace collation;
  require(!supports.dtypes.empty(), "dtypes needs an entry");
  return collate(
      Target{.collate = [=](const Batch& batch) { return run(function, batch); },
             .masked_loss = [=](const Batch& batch,
                                const Array& real) { return masked_loss(function, batch, real); },
             .supports = supports});
}

Contract collate(const collation::PadTensors& pad, const collation::Supports& supports) {
  using namespace collation;
  require(!supports.fields && !supports.optional_fields,
          "a function of bare tensors cannot declare fields; take a collation::TensorBatch");
  const auto pad_only_field = [=](const TensorBatch& batch) {
    std::vector<at::Tensor> tensors;
    tensors.reserve(batch.samples.size());
    for (const TensorSample& sample : batch.samples) tensors.push_back(sample[0].second);
    return CollatedTensors{{"", pad(tensors, batch.pad_values.at(""), batch.padding)}};
  };
  return collate(pad_only_field, supports);
}

Contract collate(const collation::PadAndMeasure& pad, const collation::Supports& supports) {
  using namespace collation;
  require(supports.pad_values == PadValues::zero && !supports.left_padding && !supports.multiples &&
              !supports.time_first,
          "a function of the samples alone cannot declare pad_values, left_padding, multiples or "
          "time_first; take (samples, pad_value, collation::Padding)");
  return collate([=](const std::vector<at::Tensor>& samples, const at::Scalar& /*pad_value*/,
                     const Padding& /*padding*/) { return pad(samples); },
                 supports);
}

Contract collate(const collation::PadPlainly& pad, const collation::Supports& supports) {
  using namespace collation;
  require(!supports.lengths && !supports.mask,
          "a function that returns one tensor cannot declare lengths or mask; return a "
          "collation::PaddedTensors");
  return collate(
      [=](const std::vector<at::Tensor>& samples) { return PaddedTensors{.data = pad(samples)}; },
      supports);
}

}  // namespace sf
