// LibTorch's own ways to pad, unchanged.
#include <ATen/ops/_nested_tensor_from_tensor_list.h>
#include <ATen/ops/pad_sequence.h>
#include <torch/nn/utils/rnn.h>

#include <shapefuzz/contracts.h>

namespace sf::collation {
namespace {

using Tensors = std::vector<at::Tensor>;

PaddedTensors pad_sequence(const Tensors& samples, const at::Scalar& pad, const Padding& padding) {
  return {.data = at::pad_sequence(samples, !padding.time_first, pad.toDouble(),
                                   padding.left ? "left" : "right")};
}

PaddedTensors pack_and_unpack(const Tensors& samples, const at::Scalar& pad,
                              const Padding& padding) {
  namespace rnn = torch::nn::utils::rnn;
  const rnn::PackedSequence packed = rnn::pack_sequence(samples, /*enforce_sorted=*/false);
  const int64_t longest = packed.batch_sizes().size(0);
  const int64_t total = (longest + padding.multiple - 1) / padding.multiple * padding.multiple;
  const auto [data, lengths] =
      rnn::pad_packed_sequence(packed, !padding.time_first, pad.toDouble(), total);
  return {.data = data, .lengths = lengths};
}

PaddedTensors nest_and_pad(const Tensors& samples, const at::Scalar& pad,
                           const Padding& /*padding*/) {
  return {.data = at::_nested_tensor_from_tensor_list(samples).to_padded_tensor(pad.toDouble())};
}

SHAPEFUZZ_TARGET("collate/torch_pad_sequence",
                 collate(pad_sequence, {.pad_values = PadValues::doubles,
                                        .left_padding = true,
                                        .time_first = true}));

// Packing refuses a sample of length 0, and says so.
SHAPEFUZZ_TARGET("collate/torch_packed",
                 collate(pack_and_unpack, {.empty_samples = EmptySamples::none,
                                           .pad_values = PadValues::doubles,
                                           .multiples = true,
                                           .time_first = true,
                                           .lengths = true}));

// Padding refuses a nested tensor with no element at all, and says so.
SHAPEFUZZ_TARGET("collate/torch_nested", collate(nest_and_pad, {.ragged = Ragged::any_axis,
                                                                .casts_to_first_dtype = true,
                                                                .empty_samples = EmptySamples::some,
                                                                .pad_values = PadValues::doubles}));

}  // namespace
}  // namespace sf::collation
