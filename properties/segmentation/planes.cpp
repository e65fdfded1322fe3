#include "properties/segmentation/planes.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <set>
#include <utility>

namespace sf::segment {
namespace {

Shape with_channels(Shape shape, int64_t count) {
  shape[1] = count;
  return shape;
}

double just_above(double value) { return std::nextafter(value, HUGE_VAL); }

/// The label's bits are dealt out to red, green and blue, from their highest bits down.
double voc_colour(int64_t label, int64_t channel) {
  int64_t colour = 0;
  for (int64_t bit = 0; bit < 8; ++bit)
    colour |= ((label >> ((3 * bit) + channel)) & 1) << (7 - bit);
  return static_cast<double>(colour);
}

Planes labels_of_colours(const Planes& image, const Array& palette) {
  const std::vector<double> colours = palette.reals();
  std::map<std::array<double, 3>, double> label_of;
  for (int64_t label = 0; label < palette.size(0); ++label) {
    const double* colour = &colours[3 * label];
    label_of[{colour[0], colour[1], colour[2]}] = static_cast<double>(label);
  }
  Planes labels(image, 1);
  image.for_each_pixel([&](int64_t sample, int64_t pixel) {
    labels.at(sample, 0, pixel) = label_of.at(
        {image.at(sample, 0, pixel), image.at(sample, 1, pixel), image.at(sample, 2, pixel)});
  });
  return labels;
}

Planes decode(const Array& mask, Encoding encoding, const Options& options, double cut) {
  Planes planes = planes_of(mask, encoding.channels);
  if (holds_labels(encoding.form, options.task)) return planes;
  if (encoding.form == Form::rgb) return labels_of_colours(planes, options.palette);
  if (options.task != Task::multiclass) {
    for (double& value : planes.values) value = value >= cut ? 1 : 0;
    return planes;
  }
  Planes labels(planes, 1);
  planes.for_each_pixel([&](int64_t sample, int64_t pixel) {
    labels.at(sample, 0, pixel) = static_cast<double>(winner(planes, sample, pixel));
  });
  return labels;
}

}  // namespace

Planes::Planes(Shape sizes, std::vector<double> elements)
    : shape(std::move(sizes)),
      batch(shape[0]),
      channels(shape[1]),
      pixels(numel({shape.begin() + 2, shape.end()})),
      values(std::move(elements)) {}

Planes::Planes(const Planes& like, int64_t channel_count)
    : Planes(with_channels(like.shape, channel_count),
             std::vector<double>(like.batch * channel_count * like.pixels)) {}

Planes planes_of(const Array& mask, Channels channels) {
  const Array view = channels_first(mask, channels);
  return {view.shape(), view.reals()};
}

Array mask_of(const Planes& planes, Channels channels, DType dtype, const Layout& layout) {
  Array mask(dtype, arranged(planes.shape, channels), layout);
  channels_first(mask, channels).assign(planes.values);
  return mask;
}

Array channels_first(const Array& mask, Channels channels) {
  if (channels == Channels::none) return mask.unsqueeze(1);
  if (channels == Channels::first) return mask;
  return (channels == Channels::wrapped ? mask.select(1, 0) : mask).move_axis(-1, 1);
}

Shape arranged(Shape shape, Channels channels) {
  if (channels == Channels::first) return shape;
  if (channels != Channels::none) shape.push_back(shape[1]);
  if (channels == Channels::wrapped) return with_channels(shape, 1);
  shape.erase(shape.begin() + 1);
  return shape;
}

bool holds_scores(Form form) { return form == Form::probabilities || form == Form::logits; }

int64_t channel_count(Form form, const Options& options) {
  if (form == Form::rgb) return 3;
  return form == Form::index ? 1 : options.classes;
}

int64_t label_count(const Options& options) {
  return options.task == Task::multiclass ? options.classes : 2;
}

bool holds_labels(Form form, Task task) {
  return form == Form::index || (form == Form::one_hot && task != Task::multiclass);
}

int64_t largest_label(DType dtype) {
  const double largest = is_floating(dtype) ? 2 / epsilon_of(dtype) : max_of(dtype);
  return static_cast<int64_t>(std::min(largest, 0x1p53));
}

std::optional<Shape> broadcast(Shape first, Shape second) {
  if (first.size() < second.size()) std::swap(first, second);
  second.insert(second.begin(), first.size() - second.size(), 1);
  for (size_t axis = 0; axis < first.size(); ++axis) {
    if (first[axis] == 1) first[axis] = second[axis];
    if (second[axis] != 1 && second[axis] != first[axis]) return std::nullopt;
  }
  return first;
}

int64_t highest_label(Form form, DType dtype, const Options& options) {
  const int64_t last = label_count(options) - 1;
  return form == Form::index ? std::min(last, largest_label(dtype)) : last;
}

Array palette_for(const Options& options, DType dtype) {
  const int64_t count = label_count(options);
  std::vector<double> colours(3 * count);
  for (int64_t index = 0; index < 3 * count; ++index) {
    const int64_t label = index / 3;
    const double colour =
        options.task == Task::binary ? 255.0 * label : voc_colour(label, index % 3);
    colours[index] = is_floating(dtype) ? colour / 255 : colour;
  }
  return Array::from_reals(dtype, {count, 3}, colours);
}

Planes encode(Planes labels, Form form, const Options& options) {
  if (holds_labels(form, options.task)) return labels;
  const auto colours = form == Form::rgb ? options.palette.reals() : std::vector<double>();
  Planes planes(labels, channel_count(form, options));
  labels.for_each_pixel([&](int64_t sample, int64_t pixel) {
    const auto label = static_cast<int64_t>(labels.at(sample, 0, pixel));
    if (form == Form::one_hot) {
      planes.at(sample, label, pixel) = 1;
      return;
    }
    for (int64_t channel = 0; channel < 3; ++channel) {
      planes.at(sample, channel, pixel) = colours[(3 * label) + channel];
    }
  });
  return planes;
}

int64_t winner(const Planes& scores, int64_t sample, int64_t pixel) {
  int64_t best = 0;
  for (int64_t channel = 1; channel < scores.channels; ++channel) {
    if (scores.at(sample, channel, pixel) > scores.at(sample, best, pixel)) best = channel;
  }
  return best;
}

Boundary boundary_of(const Options& options, DType dtype, const Supports& supports) {
  if (epsilon_of(supports.precision) > epsilon_of(dtype)) dtype = supports.precision;
  const double threshold = options.threshold;
  if (options.pred.form == Form::probabilities) {
    const bool is_exact = round_to(dtype, threshold) == threshold;
    return {threshold, is_exact ? 0 : epsilon_of(dtype) * threshold, is_exact};
  }
  // The sigmoid's slope at the threshold is threshold * (1 - threshold).
  return {std::log(threshold / (1 - threshold)), 2 * epsilon_of(dtype) / (1 - threshold),
          threshold == 0.5};
}

std::vector<double> cuts_for(const Masks& masks, const Supports& supports) {
  const Options& options = masks.options;
  if (options.task == Task::multiclass || !holds_scores(options.pred.form)) return {0};
  const Boundary boundary = boundary_of(options, masks.pred.dtype(), supports);
  const bool inclusive = supports.inclusive_threshold;
  std::set<double> doubtful;
  for (const double score : masks.pred.reals()) {
    if (std::abs(score - boundary.value) <= boundary.rounding) doubtful.insert(score);
  }
  if (!doubtful.empty()) doubtful.insert(just_above(*doubtful.rbegin()));
  std::vector<double> cuts = {inclusive ? boundary.value : just_above(boundary.value)};
  for (const double cut : doubtful) {
    if (!boundary.is_exact || (boundary.value >= cut) == inclusive) cuts.push_back(cut);
  }
  return cuts;
}

bool is_ignored(const Planes& labels, int64_t sample, int64_t channel, int64_t pixel,
                const Options& options) {
  const double label = labels.at(sample, labels.channels > 1 ? channel : 0, pixel);
  return static_cast<int64_t>(label) == options.ignore_index;
}

Planes target_labels(const Masks& masks) {
  return decode(masks.target, masks.options.target, masks.options, 0);
}

Planes predicted_labels(const Masks& masks, double cut) {
  return decode(masks.pred, masks.options.pred, masks.options, cut);
}

}  // namespace sf::segment
