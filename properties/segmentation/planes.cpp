#include "properties/segmentation/planes.h"

#include <algorithm>
#include <utility>

namespace sf::segment {
namespace {

Shape with_channels(Shape shape, int64_t count) {
  shape[1] = count;
  return shape;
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

}  // namespace sf::segment
