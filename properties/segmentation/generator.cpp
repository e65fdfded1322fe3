#include "properties/segmentation/generator.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <utility>

#include "properties/segmentation/planes.h"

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
  options.background = supports.background || options.task == Task::binary;
  const int64_t fewest = std::max<int64_t>(supports.min_classes, options.background ? 1 : 2);
  options.classes = options.task == Task::binary ? 1 : src.dim("C", fewest, supports.max_classes);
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

void draw_conventions(Source& src, const Supports& supports, Needs needs, Options& options) {
  const auto ignore_index = [&](Source& part) {
    return draw_ignore_index(part, options, supports.ignore_index);
  };
  if (holds_labels(options.target.form, options.task)) {
    options.ignore_index = supports.always_ignores;
    if (!options.ignore_index && supports.ignore_index != IgnoreIndex::none) {
      options.ignore_index =
          needs.ignores ? src.group("ignore", ignore_index) : src.option("ignore", ignore_index);
    }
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

struct PredictionPlan {
  const Options& options;
  const Supports& supports;
  DType dtype = f32;
  bool perfect = false;
};

/// Nonzero for each label that the prediction need not get right.
Planes draw_free_labels(Source& src, const Planes& truth, bool perfect) {
  Planes free(truth, truth.channels);
  if (perfect) return free;
  if (src.flag("mostly_right")) {
    free.values = src.array("mistakes", boolean, truth.shape).reals();
  } else {
    std::ranges::fill(free.values, 1);
  }
  return free;
}

Planes draw_labels(Source& src, const Planes& truth, const PredictionPlan& plan) {
  if (plan.perfect) return truth;
  const int64_t highest = highest_label(plan.options.pred.form, plan.dtype, plan.options);
  Planes labels(truth.shape,
                src.array("pred", i64, truth.shape, Values::between(0, highest)).reals());
  const Planes free = draw_free_labels(src, truth, false);
  for (size_t index = 0; index < labels.values.size(); ++index) {
    if (free.values[index] == 0) {
      labels.values[index] = std::min(truth.values[index], static_cast<double>(highest));
    }
  }
  return labels;
}

void normalise(Planes& weights, DType dtype) {
  weights.for_each_pixel([&](int64_t sample, int64_t pixel) {
    double total = 0;
    for (int64_t channel = 0; channel < weights.channels; ++channel) {
      total += weights.at(sample, channel, pixel);
    }
    for (int64_t channel = 0; channel < weights.channels; ++channel) {
      double& weight = weights.at(sample, channel, pixel);
      weight = round_to(dtype, total > 0 ? weight / total : 1.0 / weights.channels);
    }
  });
}

Planes draw_scores(Source& src, Shape shape, const PredictionPlan& plan) {
  shape[1] = plan.options.classes;
  if (plan.options.pred.form == Form::probabilities) {
    Planes scores(shape, src.array("pred", plan.dtype, shape, Values::between(0, 1)).reals());
    if (plan.options.task == Task::multiclass) normalise(scores, plan.dtype);
    return scores;
  }
  const bool extreme = plan.supports.extreme_logits && src.flag("extreme_logits");
  Planes scores(shape,
                src.array("pred", plan.dtype, shape, extreme ? Values::any() : Values{}).reals());
  // No convention says which class a NaN is, whereas -inf is how a class is ruled out.
  std::ranges::replace_if(scores.values, [](double score) { return std::isnan(score); }, -HUGE_VAL);
  return scores;
}

/// If another class scores as high as `chosen`, makes the pixel one-hot.
void break_tie(Planes& scores, int64_t sample, int64_t pixel, int64_t chosen) {
  int64_t at_the_top = 0;
  for (int64_t channel = 0; channel < scores.channels; ++channel) {
    if (scores.at(sample, channel, pixel) == scores.at(sample, chosen, pixel)) ++at_the_top;
  }
  for (int64_t channel = 0; at_the_top > 1 && channel < scores.channels; ++channel) {
    scores.at(sample, channel, pixel) = channel == chosen ? 1 : 0;
  }
}

void correct_winners(Planes& scores, const Planes& truth, const Planes& free, Ties ties) {
  scores.for_each_pixel([&](int64_t sample, int64_t pixel) {
    const bool is_free = free.at(sample, 0, pixel) != 0;
    if (is_free && ties == Ties::first) return;
    const int64_t best = winner(scores, sample, pixel);
    const int64_t chosen = is_free ? best : static_cast<int64_t>(truth.at(sample, 0, pixel));
    std::swap(scores.at(sample, best, pixel), scores.at(sample, chosen, pixel));
    break_tie(scores, sample, pixel, chosen);
  });
}

void correct_sides(Planes& scores, const Planes& truth, const Planes& free,
                   const PredictionPlan& plan) {
  const Boundary boundary = boundary_of(plan.options, plan.dtype, plan.supports);
  const bool is_logit = plan.options.pred.form == Form::logits;
  const double surely_on = is_logit ? 8 : 1;
  const double surely_off = is_logit ? -8 : 0;
  for (size_t index = 0; index < scores.values.size(); ++index) {
    const bool is_on = truth.values[index] != 0;
    double& score = scores.values[index];
    const double margin = is_on ? score - boundary.value : boundary.value - score;
    if (free.values[index] == 0 && margin <= boundary.rounding) {
      score = is_on ? surely_on : surely_off;
    }
  }
}

/// For a target whose labels are `truth`: unrelated to them, mostly right, or perfect.
Planes draw_prediction(Source& src, const Planes& truth, const PredictionPlan& plan) {
  const Form form = plan.options.pred.form;
  // Dims even of a case that does not draw them.
  src.note("mostly_right", 0);
  src.note("extreme_logits", 0);
  if (!holds_scores(form)) return encode(draw_labels(src, truth, plan), form, plan.options);
  Planes scores = draw_scores(src, truth.shape, plan);
  const Planes free = draw_free_labels(src, truth, plan.perfect);
  if (plan.options.task == Task::multiclass) {
    correct_winners(scores, truth, free, plan.supports.ties);
  } else {
    correct_sides(scores, truth, free, plan);
  }
  return scores;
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
  std::vector<Encoding> targets = usable(supports.targets, options.task, supports);
  if (needs.ignores) {
    std::erase_if(targets, [&](Encoding one) { return !holds_labels(one.form, options.task); });
  }
  options.target = src.pick("target_encoding", targets);
  const DType pred_dtype = src.pick("pred_dtype", dtypes_for(options.pred.form, supports));
  const DType target_dtype = src.pick("target_dtype", dtypes_for(options.target.form, supports));
  const Shape shape = draw_sizes(src, supports, needs.least_batch, options);
  draw_conventions(src, supports, needs, options);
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
    // Repeating a slice of one mask alone would break a perfect prediction.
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
