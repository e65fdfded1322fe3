// Maps a number that the code computed back to the draws that may have given it.
#pragma once

#include <cstdint>
#include <vector>

#include "fuzz/engine/node.h"
#include "fuzz/engine/random.h"

namespace sf::engine {

/// A new value for a size, an integer, a reference or a list's length.
struct Guess {
  Path path;
  /// See `role_of`.
  uint64_t role = 0;
  int64_t value = 0;
  /// How well the draw accounts for the operand.
  double weight = 0;
};

/// Changes that may turn `operand` into `wanted`, on the guess that it is a draw, or a sum,
/// product, square, quotient or remainder with one. There is at most one for each line of the
/// generator.
std::vector<Guess> guesses_for(const Node& tree, int64_t operand, int64_t wanted, Random& random);

/// Chooses one of a series by weight, as it goes by: the last for which this is true. `total`
/// starts at 0.
inline bool takes_over(double weight, double& total, Random& random) {
  total += weight;
  return static_cast<double>(random.bits() >> 11) * 0x1p-53 * total <= weight;
}

/// A list's length, or else the node's value.
inline int64_t number_of(const Node& node) { return node.is_list() ? node.length() : node.value; }

}  // namespace sf::engine
