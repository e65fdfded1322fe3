// Tells rounding from error by calling both sides of a comparison on other values of the same
// shapes. No step has a scale of its own: each compares the error with what it measures.
//
// Start at `run` in model.cpp. Its steps are in nudges.cpp, sizes.cpp, noise.cpp and terms.cpp.
#pragma once

#include "fuzz/checks/comparison.h"

namespace sf::checks {

/// What the wanted side of a comparison gives on ordinary values of the case's shapes.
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

/// An element that differs by more than a few roundings.
struct Suspect {
  int64_t position = 0;
  double got = 0;
  double want = 0;
  /// Infinite for a NaN against a number.
  double error = 0;
  /// The size to which its rounding errors are relative.
  double size = 0;

  /// The furthest that the wanted value moved under nudges of a few roundings, and of many.
  double move = 0;
  double long_move = 0;
  double absorbed_move = 0;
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

class ToleranceModel {
 public:
  ToleranceModel(const Comparison& comparison, DType precision, std::vector<Suspect>& suspects);

  /// Leaves the suspects that rounding to the precision does not explain.
  Jumps run();

 private:
  using Move = double Suspect::*;

  double gap(double one, double other) const;
  bool has_stuck_count() const;
  bool is_plainly_wrong();
  bool has_finite_error() const;
  std::vector<int64_t> positions() const;
  /// Whether most of many suspects are beyond what any step but a nudge could excuse.
  bool is_far_off() const;
  double size_of(const Suspect& suspect) const;
  /// A change this large is a discontinuity, or a slope as steep as one.
  bool is_jump(const Suspect& suspect, double move) const;
  /// By what factor a move is widened, and by what factor noise may exceed the other allowances.
  double margin() const;
  double noise_factor() const;
  double noise_limit(const Suspect& suspect) const;

  // nudges.cpp
  void drop_what_nudges_move(uint64_t trials);
  void drop_what_long_nudges_move();
  void drop_what_a_bias_rounds();
  void nudge(Nudge kind, uint64_t trial, Move move);
  void drop_moved(const std::function<double(const Suspect&)>& allowed);
  bool is_hopeless(Move move) const;
  bool is_steady();

  // sizes.cpp
  void drop_small_beside_ordinary_size();
  void drop_small_beside_other_size();
  void drop_vanished_gradients();
  void drop_errors_of_the_reference();
  bool stays_when_widened(const Suspect& suspect);

  // noise.cpp
  void drop_noise();
  double drop_bias_of_a_gradient();
  double drop_noise_around_a_constant();
  void visit_neighbour(uint64_t trial);
  bool is_repeatable();
  void drop_errors_of_long_sums();
  void drop_errors_of_a_last_subtraction();

  // terms.cpp
  void drop_roundings_of_cancelling_terms();
  void drop_noise_of_the_wanted_side();
  void drop_roundings_of_equal_terms();
  void drop_zeros_of_a_table();
  void drop_overflows_of_partial_sums();

  const Comparison& comparison_;
  DType precision_;
  double epsilon_;
  /// The result holds integers.
  bool is_whole_;
  bool can_nudge_;
  OrdinaryValues ordinary_;
  std::vector<Suspect>& suspects_;
  uint64_t nudges_ = 0;
  Jumps jumps_;
  std::optional<bool> is_steady_;
  double other_size_ = 0;
  /// got - want for wider arguments; empty if they tell nothing.
  std::optional<std::vector<double>> wide_errors_;
};

}  // namespace sf::checks
