// Deep faults in padders: a mask made of words, and samples copied in runs.
#include <ATen/ops/cat.h>

#include "targets/collate/aten.h"

namespace sf::collation {
namespace {

constexpr int64_t word_bits = 64;
constexpr uint64_t all_bits = ~uint64_t{0};

/// Sets the bits from `begin` up to `end` in words that are clear.
void set_bits(std::vector<uint64_t>& words, int64_t begin, int64_t end) {
  if (begin == end) return;
  const int64_t first = begin / word_bits;
  const int64_t last = (end - 1) / word_bits;
  words[first] = all_bits << (begin % word_bits);
  for (int64_t word = first + 1; word < last; ++word) words[word] = all_bits;
  words[last] = all_bits >> (word_bits - 1 - ((end - 1) % word_bits));
}

// Fault: the last word of a range overwrites the first where the two are the same word.
// Needs at least 16 samples of rank 1, padding on the left, the batch first, a padded length W over
// 128, and a sample whose length n has 0 < n <= (W - 1) % 64.
PaddedTensors pad_with_word_masks(const std::vector<at::Tensor>& samples,
                                  const at::Scalar& pad_value, const Padding& padding) {
  PaddedTensors padded = aten::pad(samples, pad_value, padding);
  if (padding.time_first || samples.size() < 16 || !padded.mask.is_cpu() ||
      padded.mask.dim() != 2 || padded.mask.size(1) <= 2 * word_bits) {
    return padded;
  }
  const int64_t width = padded.mask.size(1);
  auto* mask = padded.mask.mutable_data_ptr<bool>();
  std::vector<uint64_t> words;
  for (int64_t row = 0; row < std::ssize(samples); ++row) {
    const int64_t length = samples[row].defined() ? samples[row].size(0) : 0;
    const int64_t begin = padding.left ? width - length : 0;
    words.assign((width + word_bits - 1) / word_bits, 0);
    set_bits(words, begin, begin + length);
    for (int64_t place = 0; place < width; ++place) {
      mask[(row * width) + place] = ((words[place / word_bits] >> (place % word_bits)) & 1U) != 0;
    }
  }
  return padded;
}

SHAPEFUZZ_TARGET(
    "deep/mask_word",
    collate(aten::collate_with(pad_with_word_masks), aten::supports()).only({"matches_reference"}));

/// Neighbours that are copied as one block.
struct SampleRun {
  int64_t first;
  int64_t count;
};

bool can_join_run(const at::Tensor& sample) {
  return sample.defined() && sample.dim() > 0 && sample.numel() > 0 && sample.is_contiguous();
}

bool continues_run(const at::Tensor& model, const at::Tensor& sample) {
  return can_join_run(model) && can_join_run(sample) && sample.dim() == model.dim() &&
         sample.size(0) == model.size(0) && sample.numel() == model.numel();
}

std::vector<SampleRun> long_runs(const std::vector<at::Tensor>& samples) {
  std::vector<SampleRun> runs;
  int64_t first = 0;
  while (first < std::ssize(samples)) {
    int64_t end = first + 1;
    while (end < std::ssize(samples) && continues_run(samples[first], samples[end])) ++end;
    if (end - first >= 4) runs.push_back({.first = first, .count = end - first});
    first = end;
  }
  return runs;
}

void copy_run(const std::vector<at::Tensor>& samples, SampleRun run, const at::Tensor& data) {
  const at::Tensor& model = samples[run.first];
  at::Tensor block = data.narrow(0, run.first, run.count);
  for (int64_t axis = 0; axis < model.dim(); ++axis) {
    block = block.narrow(axis + 1, 0, model.size(axis));
  }
  std::vector<at::Tensor> flat;
  flat.reserve(run.count);
  for (int64_t row = run.first; row < run.first + run.count; ++row) {
    flat.push_back(samples[row].flatten());
  }
  block.copy_(at::cat(flat).view(block.sizes()));
}

// Fault: samples of one length and one number of elements are taken to have one shape.
// Needs padding on the right, the batch first, and at least 4 contiguous, non-empty neighbours of
// rank 3 or more that agree in their first size and their number of elements, but not in shape.
PaddedTensors pad_in_runs(const std::vector<at::Tensor>& samples, const at::Scalar& pad_value,
                          const Padding& padding) {
  if (padding.left || padding.time_first) return aten::pad(samples, pad_value, padding);
  const std::vector<SampleRun> runs = long_runs(samples);
  // A repeated zero keeps the place of each sample that is copied afterwards.
  std::vector<at::Tensor> others = samples;
  for (const SampleRun run : runs) {
    for (int64_t row = run.first; row < run.first + run.count; ++row) {
      others[row] = samples[row].new_zeros({}).expand(samples[row].sizes());
    }
  }
  PaddedTensors padded = aten::pad(others, pad_value, padding);
  for (const SampleRun run : runs) copy_run(samples, run, padded.data);
  return padded;
}

SHAPEFUZZ_TARGET("deep/run_shape", collate(aten::collate_with(pad_in_runs), aten::supports())
                                       .only({"matches_reference"}));

}  // namespace
}  // namespace sf::collation
