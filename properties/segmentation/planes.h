// Masks of every encoding, seen in one arrangement.
#pragma once

#include <optional>
#include <vector>

#include "properties/segmentation/contract.h"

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

/// The highest label that a mask of this form and dtype can carry.
int64_t highest_label(Form form, DType dtype, const Options& options);

// Between labels and the forms that carry them. Labels are planes with one channel in `multiclass`,
// and otherwise with a channel of 0 or 1 for each class.

/// Black and white for `binary`, else the Pascal VOC colours. Floating ones run from 0 to 1.
Array palette_for(const Options& options, DType dtype);

/// As an index, one-hot or RGB mask.
Planes encode(Planes labels, Form form, const Options& options);

/// The first channel with the highest score.
int64_t winner(const Planes& scores, int64_t sample, int64_t pixel);

/// The threshold on the scale of the prediction's values.
struct Boundary {
  double value = 0;
  /// How far rounding can move it: that of the threshold itself, and that of a sigmoid.
  double rounding = 0;
  /// Rounding cannot move a score that lies exactly on it.
  bool is_exact = false;
};
Boundary boundary_of(const Options& options, DType dtype, const Supports& supports);

/// A cut is the lowest score that counts as on. The first is the exact one. The others are those
/// that a correct metric may come to by rounding, and that divide this prediction differently.
std::vector<double> cuts_for(const Masks& masks, const Supports& supports);

/// Whether the target's `labels` ignore this element of a prediction's planes.
bool is_ignored(const Planes& labels, int64_t sample, int64_t channel, int64_t pixel,
                const Options& options);

Planes target_labels(const Masks& masks);
Planes predicted_labels(const Masks& masks, double cut);

}  // namespace sf::segment
