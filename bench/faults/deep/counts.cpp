// Deep faults in confusion matrices: counters of one byte, and an argmax in blocks.
#include <ATen/ops/tensor.h>
#include <ATen/ops/where.h>

#include <algorithm>
#include <cstring>

#include "bench/faults/deep/confusion_only.h"

namespace sf::segment {
namespace {

constexpr int64_t word_bytes = 8;
/// The words that are added, byte by byte, before the bytes are summed.
constexpr int64_t words_per_flush = 256;

/// The places at which both hold 1. Every byte is 0 or 1.
int64_t count_common(const uint8_t* a, const uint8_t* b, int64_t size) {
  int64_t total = 0;
  const int64_t words = size / word_bytes;
  for (int64_t first = 0; first < words; first += words_per_flush) {
    uint64_t sums = 0;
    for (int64_t word = first; word < std::min(words, first + words_per_flush); ++word) {
      uint64_t left = 0;
      uint64_t right = 0;
      std::memcpy(&left, a + (word * word_bytes), sizeof left);
      std::memcpy(&right, b + (word * word_bytes), sizeof right);
      sums += left & right;
    }
    for (; sums != 0; sums >>= 8U) total += static_cast<int64_t>(sums & 0xFFU);
  }
  for (int64_t place = words * word_bytes; place < size; ++place) total += a[place] & b[place];
  return total;
}

bool is_dense_bytes(const at::Tensor& mask, Encoding encoding) {
  return (encoding.form == Form::index || encoding.form == Form::one_hot) && mask.is_cpu() &&
         mask.element_size() == 1 && mask.is_contiguous() && mask.numel() > 0;
}

// Fault: a byte holds 255 ones, but is given 256 before it is flushed.
// Needs the binary task, no ignore index, two contiguous label masks of 1-byte elements, and in
// either one an aligned stretch of 2048 pixels with every eighth on, from any of its first eight.
// Stretches are counted from the start of a sample, or of the batch if that is pooled.
ScoreTensors score_in_byte_lanes(const MaskTensors& masks, const Options& options) {
  if (options.task != Task::binary || options.ignore_index ||
      !is_dense_bytes(masks.pred, options.pred) || !is_dense_bytes(masks.target, options.target)) {
    return {.confusion = aten::confusion_matrix(masks, options)};
  }
  const bool is_pooled = options.pooling == Pooling::batch;
  const int64_t groups = is_pooled ? 1 : masks.target.size(0);
  const int64_t size = masks.target.numel() / groups;
  std::vector<int64_t> cells;
  for (int64_t group = 0; group < groups; ++group) {
    const auto* pred = static_cast<const uint8_t*>(masks.pred.const_data_ptr()) + (group * size);
    const auto* target =
        static_cast<const uint8_t*>(masks.target.const_data_ptr()) + (group * size);
    const int64_t both = count_common(pred, target, size);
    const int64_t only_pred = count_common(pred, pred, size) - both;
    const int64_t only_target = count_common(target, target, size) - both;
    cells.insert(cells.end(),
                 {size - only_pred - only_target - both, only_pred, only_target, both});
  }
  const at::Tensor confusion =
      at::tensor(cells, at::TensorOptions(at::kLong)).view({groups, 1, 2, 2});
  return {.confusion = is_pooled ? confusion.squeeze(0) : confusion};
}

SHAPEFUZZ_TARGET("deep/byte_lanes",
                 segmentation(score_in_byte_lanes, confusion_only()).only({"matches_reference"}));

/// The half-precision scores that one vector holds.
constexpr int64_t vector_classes = 16;

bool wants_vector_argmax(const at::Tensor& scores, const Options& options) {
  const Form form = options.pred.form;
  if (form != Form::logits && form != Form::probabilities) return false;
  return options.task == Task::multiclass && options.pred.channels == Channels::last &&
         options.classes >= 2 * vector_classes && scores.element_size() == 2 &&
         scores.is_contiguous() && scores.numel() > 0;
}

at::Tensor vector_argmax(const at::Tensor& scores) {
  const int64_t classes = scores.size(-1);
  const int64_t whole = classes / vector_classes * vector_classes;
  const auto [best, labels] = scores.narrow(-1, 0, whole).max(-1);
  if (whole == classes) return labels;
  const auto [tail_best, tail_labels] = scores.narrow(-1, whole, classes - whole).max(-1);
  return at::where(best.gt(tail_best), labels, tail_labels.add(whole));
}

// Fault: the classes after the last whole vector win a tie, which the first class should.
// Needs contiguous multiclass scores in f16 or bf16 with the channels last, over 32 classes and no
// multiple of 16, and a counted pixel whose best score is both in that tail and before it.
ScoreTensors score_by_vector_argmax(const MaskTensors& masks, const Options& options) {
  if (!wants_vector_argmax(masks.pred, options)) {
    return {.confusion = aten::confusion_matrix(masks, options)};
  }
  MaskTensors labelled = masks;
  labelled.pred = vector_argmax(masks.pred);
  Options as_labels = options;
  as_labels.pred = {.form = Form::index, .channels = Channels::none};
  return {.confusion = aten::confusion_matrix(labelled, as_labels)};
}

SHAPEFUZZ_TARGET("deep/tail_tie", segmentation(score_by_vector_argmax, confusion_only())
                                      .only({"matches_reference"}));

}  // namespace
}  // namespace sf::segment
