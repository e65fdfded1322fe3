// What to put in the arrays of another shape. Values that were shrunk to suit one shape seldom suit
// the next, and each filling that is tried costs a call.
#pragma once

#include "fuzz/engine/shrink/search.h"

namespace sf::engine {

/// How much a failure asks of the values, to judge by those that are left.
enum class Contents : uint8_t {
  /// All arrays are at their simplest.
  none,
  /// An element or two of each array is 1, -1 or at an end of its range, or else all are. Most
  /// values would do, or the same ones in any shape.
  plain,
  /// Any other, as rounding needs. Few values may do.
  intricate
};

Contents contents_of(const Search& search);
/// Whether the arrays are small enough to try many fillings and sizes.
bool is_quick_to_run(const Search& search);

/// Where an axis gets shorter, it keeps the end at which the values are. A full array stays full.
void keep_contents(Node& tree);

/// Fills the arrays that come after `start` afresh, the same way on every seed. Round 0 has
/// ordinary random values, and the later rounds have each other kind.
Edit refill(int64_t round, const Path& start = {});
/// How many rounds a pass should try for each of its edits.
int64_t rounds_of_refills(const Search& search);

/// Whether the best case fails with ordinary random values too. Finding that out may cost a call.
bool fails_with_fresh_values(Search& search);
/// The filling that is likeliest to fail in another shape: those, or else the values that there
/// are.
Edit likely_contents(Search& search);
/// Changes the shapes, and tries them with that one filling.
bool attempt_shape(Search& search, const Edit& reshape);

}  // namespace sf::engine
