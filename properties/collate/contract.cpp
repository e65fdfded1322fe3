#include "properties/collate/contract.h"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include <shapefuzz/device.h>
#include <shapefuzz/expect.h>

namespace sf::collation {
namespace {

const Padded& field_of(const Collated& collated, const std::string& key) {
  const auto found = collated.find(key);
  if (found == collated.end()) fail("fields", fmt::format("the field \"{}\" was dropped", key));
  return found->second;
}

/// From a copy, so that a target that writes to its input cannot change what is expected of it.
Collated collate_copy(Batch batch, const Target& target) {
  for (Sample& sample : batch.samples) {
    for (auto& [key, value] : sample) value = value.clone();
  }
  return target.collate(batch);
}

void expect_collated(const Collated& collated, const Collated& wanted, const Target& target) {
  for (const auto& [key, want] : wanted) {
    const Padded& got = field_of(collated, key);
    expect_dtype("dtype", got.data, want.data.dtype());
    expect_equal("padded", got.data, want.data);
    if (target.supports.lengths) {
      expect_dtype("lengths", got.lengths, i64);
      expect_equal("lengths", got.lengths, want.lengths);
    }
    if (target.supports.mask) {
      expect_dtype("mask", got.mask, boolean);
      expect_equal("mask", got.mask, want.mask);
    }
  }
  if (collated.size() != wanted.size()) {
    fail("fields", fmt::format("got {} fields, want {}", collated.size(), wanted.size()));
  }
}

// The comparison is exact, so it also shows that layout changes nothing.
void matches_reference(const Batch& batch, const Target& target) {
  const Collated wanted = reference_collate(batch, target.supports.ragged);
  expect_collated(target.collate(batch), wanted, target);
}

void matches_cpu(const Batch& batch, const Target& target) {
  const Collated wanted = on_cpu([&] { return collate_copy(batch, target); });
  expect_collated(target.collate(batch), wanted, target);
}

/// The sample in one row of a batch, cut out by the target's own lengths if it gives any.
Array unpad(const Padded& padded, int64_t row, Shape shape, const Padding& padding) {
  if (padded.lengths.defined()) {
    const std::vector<int64_t> sizes = padded.lengths[row].integers();
    std::copy_n(sizes.begin(), std::min(sizes.size(), shape.size()), shape.begin());
  }
  const Array slot = batch_first(padded.data, padding)[row];
  if (!std::ranges::equal(shape, slot.shape(),
                          [](int64_t size, int64_t room) { return size >= 0 && size <= room; })) {
    fail("sample",
         fmt::format("a row of {} cannot hold {}", to_string(slot.shape()), to_string(shape)));
  }
  return real_part(slot, shape, padding.left);
}

void expect_samples_back(const Batch& batch, const Collated& collated) {
  const int64_t count = std::ssize(batch.samples);
  for (int64_t row = 0; row < count; ++row) {
    for (const auto& [key, sample] : batch.samples[row]) {
      const Padded& padded = field_of(collated, key);
      const Array data = batch_first(padded.data, batch.padding);
      if (data.rank() == 0 || data.size(0) != count ||
          (padded.lengths.defined() &&
           (padded.lengths.rank() == 0 || padded.lengths.size(0) != count))) {
        fail("rows", fmt::format("got {} and lengths {} for {} samples", type_string(padded.data),
                                 type_string(padded.lengths), count));
      }
      expect_equal("sample", unpad(padded, row, sample.shape(), batch.padding), sample);
    }
  }
}

// Cutting the padding off gives each sample back.
void round_trip(const Batch& batch, const Target& target) {
  expect_samples_back(batch, collate_copy(batch, target));
}

void inputs_unchanged(const Batch& batch, const Target& target) {
  std::vector<std::pair<Array, Array>> watched;
  for (const Sample& sample : batch.samples) {
    for (const auto& [key, value] : sample) watched.emplace_back(value, value.clone());
  }
  target.collate(batch);
  for (const auto& [now, before] : watched) expect_unchanged("sample", now, before);
}

// Padding must not change what a model learns.
void masked_loss(const Batch& batch, const Target& target) {
  const std::vector<Array> samples = column(batch, "");
  const LossAndGradients want = unpadded_loss(samples);
  const Array real = reference_collate(batch, Ragged::any_axis).at("").mask;
  const LossAndGradients got = target.masked_loss(batch, real);

  const DType dtype = samples[0].dtype();
  // A sum of squares has no cancellation, so its own size bounds the error of each addition.
  expect_close("loss", got.loss, want.loss,
               tolerance_for(dtype, want.loss.reals()[0], 4 + real.numel()));
  for (size_t row = 0; row < samples.size(); ++row) {
    if (samples[row].numel() == 0 && !got.gradients.at(row).defined()) continue;
    expect_close("gradient", got.gradients.at(row), want.gradients[row], tolerance_for(dtype, 0));
  }
}

void refuses_invalid(const InvalidBatch& invalid, const Target& target) {
  if (!invalid.may_accept) {
    expect_refusal("refusal", invalid.flaw, [&] { target.collate(invalid.batch); });
    return;
  }
  Collated collated;
  if (refuses([&] { collated = collate_copy(invalid.batch, target); })) return;
  try {
    expect_samples_back(invalid.batch, collated);
  } catch (const Mismatch& loss) {
    fail("lossless",
         fmt::format("accepted {}, and changed a value: {}", invalid.flaw, loss.message));
  }
}

void validate(const Supports& supports) {
  const auto require = [](bool condition, std::string_view complaint) {
    if (!condition) throw std::invalid_argument(fmt::format("collate: {}", complaint));
  };
  require(supports.rank.value_or(0) >= 0, "rank cannot be negative");
  require(supports.padding.multiple >= 1, "the multiple to pad to must be 1 or more");
  require(supports.pad_value == 0 || supports.pad_values == PadValues::zero,
          "it either takes pad_values or always uses one pad_value; declare one of them");
  for (const DType dtype : supports.dtypes) {
    require(is_floating(dtype) || round_to(dtype, supports.pad_value) == supports.pad_value,
            fmt::format("{} cannot hold the pad value {}; name the dtypes that it takes",
                        name_of(dtype), supports.pad_value));
  }
}

Supports differentiable_part(Supports supports) {
  supports.fields = false;
  std::erase_if(supports.dtypes, [](DType dtype) { return dtype != f32 && dtype != f64; });
  return supports;
}

}  // namespace
}  // namespace sf::collation

namespace sf {

Contract collate(const collation::Target& target) {
  using namespace collation;
  Contract contract;
  const Supports& supports = target.supports;
  validate(supports);
  const auto batches = [=](Source& src) { return draw_batch(src, supports); };
  contract.add("matches_reference", batches, matches_reference, target);
  contract.add_on_device("matches_cpu", batches, matches_cpu, target);
  contract.add("round_trip", batches, round_trip, target);
  contract.add("inputs_unchanged", batches, inputs_unchanged, target);
  contract.add(
      "refuses_invalid", [=](Source& src) { return draw_invalid_batch(src, supports); },
      refuses_invalid, target);
  const Supports floats = differentiable_part(supports);
  if (target.masked_loss && supports.differentiable && !floats.dtypes.empty()) {
    contract.add(
        "masked_loss", [=](Source& src) { return draw_batch(src, floats, /*extremes=*/false); },
        masked_loss, target, /*cost=*/8);
  }
  return contract;
}

}  // namespace sf
