// The two ways to check a backward pass: against finite differences, and against itself.
#pragma once

#include "fuzz/checks/comparison.h"

namespace sf::checks {

/// In one argument, whose operands count as one row of elements.
struct Direction {
  size_t argument = 0;
  /// Nothing for all elements at once, each with a weight.
  std::optional<int64_t> element;
};

struct Slopes {
  double autograd = 0;
  double measured = 0;
};

/// Arguments, with what the function and autograd gave for them.
class Point {
 public:
  Point(const Function& function, Arguments arguments, Returned returned);

  /// The two slopes, if the function is smooth enough here to tell that they differ. `sizes` are
  /// the `ordinary_sizes`; without them, more is taken for a disagreement.
  std::optional<Slopes> disagreement(Direction direction, std::optional<Tolerance> tolerance,
                                     const std::vector<double>& sizes, Evidence& evidence) const;
  /// The size of each output on ordinary values.
  std::vector<double> ordinary_sizes() const;
  /// Another point, close by and off any kink that this one lies on.
  std::optional<Point> neighbour(uint64_t seed) const;

 private:
  /// Rates of change over one step.
  struct Step {
    Slopes slopes;
    /// The root of the summed squares of autograd's terms.
    double size = 0;
    /// How far a single element moves in a step of length 1.
    double unit = 1;
    /// False if every element lies at an end of its range.
    bool has_moved = false;
  };

  double least_step() const;
  double longest_step() const;
  /// The root of the summed squares of the outputs, each counted as at least its size in `sizes`.
  double norm(const std::vector<double>& sizes) const;
  std::optional<Step> step(Direction direction, double length) const;

  const Function& function_;
  Arguments arguments_;
  Returned returned_;
  DType precision_;
  /// The outputs whose weighted sum is differentiated.
  std::vector<size_t> counted_;
  double own_norm_ = 0;
};

// Finite differences cannot see what the rest do, since they run in float64 on one layout.

/// The gradients in the arguments' own dtypes must be close to those of `wanted`, which the same
/// arguments gave in `dtype`.
void compare_gradient_precisions(Subject& subject, DType dtype, const Returned& wanted);

/// The function must give each `grad` argument the gradient that the reference does, if that gives
/// one.
void compare_with_reference_gradients(Subject& subject, const Function& reference);

/// How two backward passes on the subject's arguments differ by more than rounding, if they do.
std::optional<std::string> gradient_difference(Subject& subject, const Answer& got,
                                               const Answer& want);

/// False if the wider dtype changes more than rounding, as where an epsilon follows the dtype.
bool is_same_function_in(DType dtype, Subject& subject);

/// The case's layouts, of the arguments and of the incoming gradient, must give the gradients that
/// contiguous copies give. Does nothing if no argument is marked `grad`.
void compare_gradient_layouts(Subject& subject, std::string_view check, Evidence& evidence);

}  // namespace sf::checks
