// Tells rounding from error by calling both sides of a comparison on other values of the same
// shapes. No step has a scale of its own: each compares the error with what it measures.
#pragma once

#include "fuzz/checks/comparison.h"

namespace sf::checks {

/// An element that differs by more than a few roundings.
struct Suspect {
  int64_t position = 0;
  double got = 0;
  double want = 0;
  /// Infinite for an integer, and for a NaN against a number.
  double error = 0;
  /// The size to which its rounding errors are relative.
  double size = 0;

  /// The furthest that the wanted value moved under nudges of a few roundings, and of many.
  double move = 0;
  double long_move = 0;
  /// Its largest size on ordinary values.
  double largest = 0;
  /// The furthest that got - want moved at points nearby.
  double jitter = 0;
};

struct Jumps {
  /// Whether one was taken as an excuse.
  bool is_met = false;
  /// The elements that were excused although far off, and so were not really compared.
  int64_t elements = 0;
};

/// Leaves the suspects that rounding to `precision` does not explain.
Jumps drop_rounding_errors(const Comparison& comparison, DType precision,
                           std::vector<Suspect>& suspects);

}  // namespace sf::checks
