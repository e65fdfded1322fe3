// Masks of every encoding, seen in one arrangement.
#pragma once

#include <optional>

#include "properties/segmentation/masks.h"

namespace sf::segment {

/// The values of a mask as [B, channels, (D,) H, W], wherever its channel axis lies.
struct Planes {
  Planes(Shape sizes, std::vector<double> elements);
  /// Zeros, with the samples and pixels of `like`.
  Planes(const Planes& like, int64_t channel_count);

  double& at(int64_t sample, int64_t channel, int64_t pixel) {
    return values[(((sample * channels) + channel) * pixels) + pixel];
  }
  double at(int64_t sample, int64_t channel, int64_t pixel) const {
    return values[(((sample * channels) + channel) * pixels) + pixel];
  }

  /// Calls `visit(sample, pixel)` for every pixel of the batch.
  template <class Visit>
  void for_each_pixel(const Visit& visit) const {
    for (int64_t sample = 0; sample < batch; ++sample) {
      for (int64_t pixel = 0; pixel < pixels; ++pixel) visit(sample, pixel);
    }
  }

  Shape shape;
  int64_t batch;
  int64_t channels;
  /// In one sample.
  int64_t pixels;
  std::vector<double> values;
};

Planes planes_of(const Array& mask, Channels channels);
Array mask_of(const Planes& planes, Channels channels, DType dtype, const Layout& layout = {});

/// A view of `mask` with the shape of its planes.
Array channels_first(const Array& mask, Channels channels);
/// The shape of a mask whose planes have `shape`.
Shape arranged(Shape shape, Channels channels);

/// Probabilities and logits.
bool holds_scores(Form form);
/// The size of the channel axis.
int64_t channel_count(Form form, const Options& options);
/// How many labels a pixel chooses from: the classes, or off and on.
int64_t label_count(const Options& options);
/// Whether the mask holds the labels themselves, and so can hold an ignore index or a bad label.
bool holds_labels(Form form, Task task);
/// Every integer from 0 to this has a value of its own in `dtype`.
int64_t largest_label(DType dtype);

/// The shape of the elementwise product of two arrays; nothing if they do not broadcast.
std::optional<Shape> broadcast(Shape first, Shape second);

}  // namespace sf::segment
