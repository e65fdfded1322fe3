// The same masks put another way, which must not change what they score.
#pragma once

#include "properties/segmentation/generator.h"

namespace sf::segment {

struct Split {
  Masks whole;
  std::vector<Masks> parts;
};
Split draw_split(Source& src, const Supports& supports);

struct Variant {
  Masks original;
  Masks changed;
  /// The new number of each class; empty if they keep theirs.
  std::vector<int64_t> renaming;
};

/// The pixels of every sample in another order.
Variant draw_reordered(Source& src, const Supports& supports);
Variant draw_renamed(Source& src, const Supports& supports);
/// Contiguous, and with the channel axis at the other end where that is supported too.
Variant draw_rearranged(Source& src, const Supports& supports);

void describe(const Split& split, Description& description);
void describe(const Variant& variant, Description& description);

}  // namespace sf::segment
