// Between labels and the forms that carry them. Labels are planes with one channel in `multiclass`,
// and otherwise with a channel of 0 or 1 for each class.
#pragma once

#include <vector>

#include "properties/segmentation/planes.h"

namespace sf::segment {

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

Planes target_labels(const Masks& masks);
Planes predicted_labels(const Masks& masks, double cut);

}  // namespace sf::segment
