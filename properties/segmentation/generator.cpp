#include "properties/segmentation/generator.h"

#include <algorithm>
#include <array>
#include <numeric>

#include "properties/segmentation/features.h"
#include "properties/segmentation/labels.h"
#include "properties/segmentation/prediction.h"

namespace sf::segment {
namespace {

/// A confusion matrix for each of many samples, with many classes, would dwarf the masks.
constexpr int64_t most_confusion_cells = 1 << 21;

std::vector<DType> dtypes_for(Form form, const Supports& supports) {
  if (holds_scores(form)) return supports.score_dtypes;
  std::vector<DType> dtypes = supports.label_dtypes;
  if (form == Form::rgb) std::erase_if(dtypes, [](DType dtype) { return max_of(dtype) < 255; });
  return dtypes;
}

/// The shape of the labels. Earlier draws get more of the size budget, and this order lets it go
/// to many pixels or to many classes.
Shape draw_sizes(Source& src, const Supports& supports, int64_t least_batch, Options& options) {
  const int64_t height = src.dim("H", 1, supports.max_side);
  options.classes = options.task == Task::binary ? 1 : src.dim("C", 1, supports.max_classes);
  Shape shape = {1, 1, height, src.dim("W", 1, supports.max_side)};
  if (supports.volumes && src.flag("volume")) {
    shape.insert(shape.begin() + 2, src.dim("D", 1, supports.max_side));
  }
  shape[0] = src.dim("B", std::max<int64_t>(least_batch, supports.empty_batch ? 0 : 1),
                     supports.max_batch);
  if (options.task == Task::multilabel) shape[1] = options.classes;
  return shape;
}

int64_t draw_ignore_index(Source& src, const Options& options, IgnoreIndex allowed) {
  const int64_t labels = label_count(options);
  const bool may_be_a_class = allowed == IgnoreIndex::any && options.task == Task::multiclass;
  std::vector<std::string_view> kinds = {"255", "-1", "-100", "after_last_class"};
  if (may_be_a_class) kinds.emplace_back("a_class");
  const size_t kind = src.choice("value", kinds);
  if (kinds[kind] == "a_class") return src.integer("class", 0, labels - 1);
  const int64_t value = std::array<int64_t, 4>{255, -1, -100, labels}.at(kind);
  return value >= 0 && !may_be_a_class ? std::max(value, labels) : value;
}

void draw_conventions(Source& src, const Supports& supports, Options& options) {
  if (supports.ignore_index != IgnoreIndex::none &&
      holds_labels(options.target.form, options.task)) {
    options.ignore_index = src.option("ignore", [&](Source& part) {
      return draw_ignore_index(part, options, supports.ignore_index);
    });
  }
  if (supports.thresholds && options.task != Task::multiclass && holds_scores(options.pred.form)) {
    const auto threshold = [](Source& value) { return value.real("", 0.0625, 0.9375); };
    options.threshold = src.option("threshold", threshold).value_or(options.threshold);
  }
  options.pooling = src.pick("pooling", supports.poolings);
  options.reduction = src.pick("reduction", supports.reductions);
  options.absent = src.pick("absent", supports.absent);
}

/// An index that the dtype cannot hold is valid all the same, and must then match no pixel.
void draw_ignored_pixels(Source& src, Planes& labels, int64_t ignore_index, DType dtype) {
  const auto value = static_cast<double>(ignore_index);
  if (round_to(dtype, value) != value) return;
  const std::vector<double> ignored = src.array("ignored", boolean, labels.shape).reals();
  for (size_t index = 0; index < ignored.size(); ++index) {
    if (ignored[index] != 0) labels.values[index] = value;
  }
}

Layout draw_layout(Source& src, int64_t rank, Channels channels, Overlap overlap) {
  const size_t memory = src.choice("format", {"contiguous", "channels_moved", "strided"});
  if (memory == 0) return {};
  if (memory == 2) {
    Layout layout = src.layout("strides", rank, overlap);
    // Equal channels would be neither one-hot nor a colour of the palette.
    const int64_t channel_axis = channels == Channels::first ? 1 : rank - 1;
    if (channels != Channels::none && layout.expand == channel_axis) layout.expand.reset();
    return layout;
  }
  // LibTorch's channels_last format; or, where they are last already, a permuted [B,C,H,W].
  std::vector<int64_t> order(rank);
  std::iota(order.begin(), order.end(), 0);
  std::rotate(order.begin() + 1, channels == Channels::first ? order.begin() + 2 : order.end() - 1,
              order.end());
  return {.order = order};
}

}  // namespace

std::vector<Encoding> usable(std::vector<Encoding> encodings, Task task, const Supports& supports) {
  std::erase_if(encodings, [&](Encoding encoding) {
    const Form form = encoding.form;
    if (task == Task::multilabel && (form == Form::index || form == Form::rgb)) return true;
    const bool has_one_channel = form == Form::index || (task == Task::binary && form != Form::rgb);
    return (encoding.channels == Channels::none && !has_one_channel) ||
           dtypes_for(form, supports).empty();
  });
  return encodings;
}

Masks draw_masks(Source& src, const Supports& supports, Needs needs) {
  Options options;
  options.task = src.pick("task", supports.tasks);
  options.pred = src.pick("pred_encoding", usable(supports.preds, options.task, supports));
  options.target = src.pick("target_encoding", usable(supports.targets, options.task, supports));
  const DType pred_dtype = src.pick("pred_dtype", dtypes_for(options.pred.form, supports));
  const DType target_dtype = src.pick("target_dtype", dtypes_for(options.target.form, supports));
  const Shape shape = draw_sizes(src, supports, needs.least_batch, options);
  draw_conventions(src, supports, options);
  if (options.target.form == Form::rgb) options.palette = palette_for(options, target_dtype);
  assume(options.pooling == Pooling::batch || options.task != Task::multiclass ||
         shape[0] * options.classes * options.classes <= most_confusion_cells);

  int64_t highest = highest_label(options.target.form, target_dtype, options);
  if (needs.perfect) {
    highest = std::min(highest, highest_label(options.pred.form, pred_dtype, options));
  }
  Planes labels(shape, src.array("target", i64, shape, Values::between(0, highest)).reals());
  const Planes pred = draw_prediction(src, labels, {options, supports, pred_dtype, needs.perfect});
  if (options.ignore_index) draw_ignored_pixels(src, labels, *options.ignore_index, target_dtype);

  const auto place = [&](const char* name, const Planes& planes, Channels channels, DType dtype) {
    if (!supports.layouts) return mask_of(planes, channels, dtype);
    // Repeating a slice of one mask alone would spoil a perfect prediction.
    const Overlap overlap = needs.perfect ? Overlap::no : Overlap::yes;
    const int64_t rank = std::ssize(arranged(planes.shape, channels));
    return mask_of(planes, channels, dtype, src.group(name, [&](Source& part) {
      return draw_layout(part, rank, channels, overlap);
    }));
  };
  Masks masks{.pred = place("pred_memory", pred, options.pred.channels, pred_dtype),
              .target = place("target_memory", encode(labels, options.target.form, options),
                              options.target.channels, target_dtype),
              .options = options};
  note_features(src, masks);
  return masks;
}

}  // namespace sf::segment
