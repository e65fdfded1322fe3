#include <algorithm>
#include <string>

#include "properties/segmentation/generator.h"
#include "properties/segmentation/planes.h"

namespace sf::segment {
namespace {

void note_mask(Source& src, const std::string& side, const Array& mask, Encoding encoding) {
  src.note(side + "_index", encoding.form == Form::index);
  src.note(side + "_one_hot", encoding.form == Form::one_hot);
  src.note(side + "_channels_first", encoding.channels == Channels::first);
  src.note(side + "_channels_last",
           encoding.channels == Channels::last || encoding.channels == Channels::wrapped);
  src.note(side + "_view", !mask.is_contiguous() || mask.offset() != 0);
  src.note(side + "_half", mask.dtype() == f16 || mask.dtype() == bf16);
  src.note(side + "_bits", 8 * size_of(mask.dtype()));
}

void note_classes(Source& src, const Planes& labels, const Options& options) {
  std::vector<int64_t> counts(options.classes);
  std::vector<int64_t> last_sample(options.classes, -1);
  std::vector<int64_t> samples(options.classes);
  int64_t ignored = 0;
  labels.for_each_pixel([&](int64_t sample, int64_t pixel) {
    for (int64_t channel = 0; channel < labels.channels; ++channel) {
      const auto label = static_cast<int64_t>(labels.at(sample, channel, pixel));
      if (label == options.ignore_index) {
        ++ignored;
      } else if (options.task == Task::multiclass || label == 1) {
        const int64_t found = options.task == Task::multiclass ? label : channel;
        ++counts[found];
        if (last_sample[found] != sample) ++samples[found];
        last_sample[found] = sample;
      }
    }
  });
  const int64_t largest = std::ranges::max(counts);
  src.note("largest_class", largest);
  src.note("absent_classes", std::ranges::count(counts, 0));
  src.note("ignored_pixels", ignored);
  src.note("absent_from_a_sample", std::ranges::any_of(samples, [&](int64_t count) {
             return count > 0 && count < labels.batch;
           }));
  // Where bf16 and f16 stop counting by ones, and where f16 ends.
  for (const int64_t limit : {256, 2048, 65504}) {
    src.note("count_over_" + std::to_string(limit), largest > limit);
  }
}

}  // namespace

bool broadcasts(const Masks& masks) {
  const auto product = broadcast(masks.pred.shape(), masks.target.shape());
  return product && numel(*product) > std::min(masks.pred.numel(), masks.target.numel());
}

void note_shapes(Source& src, const Masks& masks) {
  src.note("pred_rank", masks.pred.rank());
  src.note("target_rank", masks.target.rank());
  src.note("broadcasts", broadcasts(masks));
  src.note("shapes_clash", !broadcast(masks.pred.shape(), masks.target.shape()));
}

void note_features(Source& src, const Masks& masks) {
  const Planes labels = target_labels(masks);
  const Options& options = masks.options;
  const bool is_volume = labels.shape.size() == 5;
  src.note("C", options.classes);
  src.note("D", is_volume ? labels.shape[2] : 0);
  src.note("volume", is_volume);
  src.note("pixels", labels.batch * labels.pixels);
  src.note("empty_batch", labels.batch == 0);
  for (const Task task : {Task::multiclass, Task::binary, Task::multilabel}) {
    src.note(name_of(task), options.task == task);
  }
  note_mask(src, "pred", masks.pred, options.pred);
  note_mask(src, "target", masks.target, options.target);
  src.note("probabilities", options.pred.form == Form::probabilities);
  src.note("logits", options.pred.form == Form::logits);
  src.note("rgb", options.target.form == Form::rgb);
  note_shapes(src, masks);
  src.note("ignore_index", options.ignore_index.has_value());
  src.note("pooled", options.pooling == Pooling::batch);
  src.note("reduced", options.reduction != Reduction::none);
  src.note("classes_over_256", options.classes > 256);
  // The usual `target * C + pred` then does not fit the target's own dtype.
  src.note("cell_overflows",
           options.task == Task::multiclass && options.target.form == Form::index &&
               (options.classes * options.classes) - 1 > largest_label(masks.target.dtype()));
  note_classes(src, labels, options);
}

}  // namespace sf::segment
