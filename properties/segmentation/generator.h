// Pairs of a prediction and a target, valid and invalid.
#pragma once

#include <optional>
#include <string>

#include "properties/segmentation/planes.h"

namespace sf::segment {

/// Those of `encodings` that make sense for `task`, and that some dtype of `supports` can hold.
std::vector<Encoding> usable(std::vector<Encoding> encodings, Task task, const Supports& supports);

/// What a property needs of its masks.
struct Needs {
  /// The prediction is right at every pixel.
  bool perfect = false;
  int64_t least_batch = 0;
  /// There is an ignore index.
  bool ignores = false;
};

Masks draw_masks(Source& src, const Supports& supports, Needs needs = {});

void describe(const Masks& masks, Description& description);

/// Masks to refuse: a valid pair, with one flaw put into one of them.
struct InvalidMasks {
  Masks masks;
  std::string flaw;
  /// Set where the flaw is only in axes of size 1. The score of these masks is then as good as a
  /// refusal.
  std::optional<Masks> meant;
};

InvalidMasks draw_invalid_masks(Source& src, const Supports& supports);

void describe(const InvalidMasks& invalid, Description& description);

// The same masks put another way, which must not change what they score.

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

/// Flipped along one side.
Variant draw_mirrored(Source& src, const Supports& supports);

/// Leaves the tasks and encodings in which a target mask can hold an ignore index.
Supports for_ignoring(Supports supports);
/// With another prediction wherever the target is ignored.
Variant draw_repredicted(Source& src, const Supports& supports);
/// Wider, by pixels that are all ignored.
Variant draw_widened(Source& src, const Supports& supports);

void describe(const Split& split, Description& description);
void describe(const Variant& variant, Description& description);

/// The dims, for `when` and `--stats`. Every case gets the same names.
void note_features(Source& src, const Masks& masks);
/// Those that follow from the two shapes alone, and so hold for invalid masks too.
void note_shapes(Source& src, const Masks& masks);

/// Whether the elementwise product of the two masks exists, and repeats the elements of one.
bool broadcasts(const Masks& masks);

}  // namespace sf::segment
