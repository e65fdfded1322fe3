// What the wanted side of a comparison gives on ordinary values of the case's shapes.
#pragma once

#include "fuzz/checks/comparison.h"
#include "fuzz/checks/variations.h"

namespace sf::checks {

class OrdinaryValues {
 public:
  static constexpr uint64_t most_trials = 16;

  explicit OrdinaryValues(const Comparison& comparison) : comparison_(comparison) {}

  /// Runs one more trial, and returns its output; empty if it was refused.
  std::vector<double> next();
  uint64_t trials() const { return trials_; }
  /// Whether the trials so far are enough for `size`.
  bool is_sampled() const;

  /// The output's usual size. Elements that the trials did not change are left out.
  double size() const { return size_; }
  /// Whether the output was the same in every trial, so that it shows no scale.
  bool is_constant() const { return has_run_ && !has_changed_; }

  /// Roughly how many input elements feed one element of the output.
  double fan_in() const;
  struct Errors {
    /// The median of |got - want|, relative to the output's size.
    double spread = HUGE_VAL;
    /// The median of got / want - 1, without its sign.
    double bias = HUGE_VAL;
  };
  Errors errors(double least_size = 0) const;
  /// By how much got - want commonly changes at `positions` from a point to its neighbour.
  double noise(DType precision, const std::vector<int64_t>& positions) const;

 private:
  Arguments arguments_of(uint64_t trial) const;

  const Comparison& comparison_;
  std::vector<double> wants_;
  /// Integers are masks and indices, on which an element's size depends. They vary only if the
  /// floating arguments do not move the output.
  bool varies_integers_ = false;
  uint64_t trials_ = 0;
  bool has_run_ = false;
  bool has_changed_ = false;
  std::vector<double> sizes_;
  double size_ = 0;
};

}  // namespace sf::checks
