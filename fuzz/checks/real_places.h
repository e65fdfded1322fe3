// Which places of an output stand for a sample, and not for its padding.
#pragma once

#include <map>

#include "fuzz/checks/samples.h"

namespace sf::checks {

/// Along an axis that follows the padded size.
struct RealExtent {
  /// For each sample, the places at the end where it lies.
  Indices near;
  /// The places at the other end, beyond the padding, as for a class token.
  int64_t far = 0;
};

/// One way to read an output.
struct RealPlaces {
  std::map<int64_t, RealExtent> extents;
  /// Without one, only what is real in every sample counts.
  std::optional<int64_t> batch_axis;
  /// The batch axis has this many places in a row for one sample, as after a reshape to [B*H].
  int64_t run = 1;
  /// This axis is merged with the batch, and is read as two. The other axes count from after that.
  std::optional<int64_t> folded_axis;
};

/// The output as far as the longest sample reaches, with zeros at the padded places. An output
/// whose shape does not fit is left for the comparison to report.
Array real_part(Array array, const RealPlaces& places, int64_t batch, bool is_left_padded);

/// `array`, with `other`'s element wherever `is_replaced(index)`.
Array replaced(const Array& array, const Array& other,
               const std::function<bool(const Shape&)>& is_replaced);

}  // namespace sf::checks
