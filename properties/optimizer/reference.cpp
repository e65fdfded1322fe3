#include "properties/optimizer/reference.h"

namespace sf::optimization {
namespace {

using State = BuffersOf<Interval>;

/// One step's rule, with its constants worked out once for all elements.
class Rule : Arithmetic {
 public:
  Rule(Algorithm algorithm, DType dtype, const Options& options, int64_t step, bool has_momentum)
      : Arithmetic(dtype),
        algorithm_(algorithm),
        options_(options),
        has_momentum_(has_momentum),
        scalars_(dtype == f64 ? f64 : f32),
        lr_(constant(options.lr)),
        weight_decay_(constant(options.weight_decay)),
        momentum_(constant(options.momentum)),
        eps_(constant(options.eps)),
        undamped_(rounded(one_minus(options.dampening))),
        undecayed_(rounded(one_minus(options.lr * options.weight_decay))),
        first_(decay(algorithm == Algorithm::rmsprop ? options.alpha : options.beta1)),
        second_(decay(algorithm == Algorithm::rmsprop ? options.alpha : options.beta2)) {
    const auto steps = static_cast<double>(step);
    if (algorithm == Algorithm::adagrad) {
      const Interval slowed = scalars_.constant(1 + ((steps - 1) * options.lr_decay));
      lr_ = rounded(scalars_.divide(scalars_.constant(options.lr), slowed));
    } else if (algorithm == Algorithm::adam || algorithm == Algorithm::adamw) {
      lr_ =
          rounded(scalars_.divide(scalars_.constant(options.lr), one_minus(options.beta1, steps)));
      second_correction_ = rounded(scalars_.root(one_minus(options.beta2, steps)));
    }
  }

  /// The new value before it is rounded to the dtype.
  Interval next_value(Interval value, Interval gradient, State& state) const {
    if (options_.maximize) gradient = -gradient;
    if (options_.weight_decay != 0 && algorithm_ == Algorithm::adamw) {
      value = multiply(value, undecayed_);
    } else if (options_.weight_decay != 0) {
      gradient = add(gradient, multiply(weight_decay_, value));
    }
    const Interval descent = descent_for(gradient, state);
    return {value.lo - descent.hi, value.hi - descent.lo};
  }

 private:
  struct Decay {
    Interval kept;
    Interval taken;
  };

  /// 1 - base^power. A kernel may work this out in f32, where 1 - 0.999 keeps only four digits.
  Interval one_minus(double base, double power = 1) const {
    const double term = std::pow(base, power);
    return scalars_.widened({1 - term, 1 - term}, 1 + (term * power));
  }

  Decay decay(double rate) const { return {constant(rate), rounded(one_minus(rate))}; }

  Interval moving_average(Interval average, const Decay& rate, Interval share) const {
    const Interval next = add(multiply(rate.kept, average), share);
    // Written as `average + taken * (x - average)`, it also rounds at the size of the old average.
    return average.is_zero() ? next : widened(next, average.magnitude());
  }

  void track_average(Interval gradient, State& state) const {
    state.average = moving_average(state.average, first_, multiply(first_.taken, gradient));
  }

  void track_squares(Interval gradient, State& state) const {
    const Interval share = multiply(multiply(second_.taken, gradient), gradient);
    state.squares = moving_average(state.squares, second_, share);
  }

  Interval sgd(Interval gradient, State& state) const {
    if (options_.momentum == 0) return multiply(lr_, gradient);
    state.momentum = has_momentum_
                         ? add(multiply(momentum_, state.momentum), multiply(undamped_, gradient))
                         : gradient;
    return multiply(lr_, options_.nesterov ? add(gradient, multiply(momentum_, state.momentum))
                                           : state.momentum);
  }

  Interval adam(Interval gradient, State& state) const {
    track_average(gradient, state);
    track_squares(gradient, state);
    if (options_.amsgrad) {
      state.peak = {std::max(state.peak.lo, state.squares.lo),
                    std::max(state.peak.hi, state.squares.hi)};
    }
    const Interval spread = root(options_.amsgrad ? state.peak : state.squares);
    return divide(multiply(lr_, state.average), add(divide(spread, second_correction_), eps_));
  }

  Interval rmsprop(Interval gradient, State& state) const {
    track_squares(gradient, state);
    Interval variance = state.squares;
    if (options_.centered) {
      track_average(gradient, state);
      variance = add(variance, -multiply(state.average, state.average));
      // The difference may round to below zero, and its root is then NaN.
      if (variance.lo < 0) variance = Interval::unknown();
    }
    const Interval spread = add(root(variance), eps_);
    if (options_.momentum == 0) return divide(multiply(lr_, gradient), spread);
    state.momentum = add(multiply(momentum_, state.momentum), divide(gradient, spread));
    return multiply(lr_, state.momentum);
  }

  Interval adagrad(Interval gradient, State& state) const {
    state.squares = add(state.squares, multiply(gradient, gradient));
    return divide(multiply(lr_, gradient), add(root(state.squares), eps_));
  }

  Interval descent_for(Interval gradient, State& state) const {
    if (algorithm_ == Algorithm::sgd) return sgd(gradient, state);
    if (algorithm_ == Algorithm::rmsprop) return rmsprop(gradient, state);
    if (algorithm_ == Algorithm::adagrad) return adagrad(gradient, state);
    return adam(gradient, state);
  }

  Algorithm algorithm_;
  Options options_;
  bool has_momentum_;
  Arithmetic scalars_;
  Interval lr_;
  Interval weight_decay_;
  Interval momentum_;
  Interval eps_;
  Interval undamped_;
  Interval undecayed_;
  Decay first_;
  Decay second_;
  Interval second_correction_;
};

/// Rounding keeps order, so the rounded ends bound the rounded result with no slack added.
Interval stored(Interval x, DType dtype) {
  if (dtype == f16 || dtype == bf16) {
    // These are computed in f32, and so may be rounded twice.
    x = {std::min(x.lo, round_to(f32, x.lo)), std::max(x.hi, round_to(f32, x.hi))};
  }
  if (dtype != f64) x = {round_to(dtype, x.lo), round_to(dtype, x.hi)};
  return std::isfinite(x.lo) && std::isfinite(x.hi) ? x : Interval::unknown();
}

}  // namespace

Intervals ReferenceOptimizer::step(const Options& options, const std::vector<double>& values,
                                   const std::vector<double>& gradient) {
  if (steps_++ == 0) {
    const double start = algorithm_ == Algorithm::adagrad ? options.initial_accumulator_value : 0;
    state_.assign(values.size(), {.squares = Arithmetic(dtype_).constant(start)});
  }
  const Rule rule(algorithm_, dtype_, options, steps_, has_momentum_);
  has_momentum_ = has_momentum_ || options.momentum != 0;
  Intervals next(values.size());
  for (size_t i = 0; i < values.size(); ++i) {
    next[i] = stored(
        rule.next_value(Interval::exactly(values[i]), Interval::exactly(gradient[i]), state_[i]),
        dtype_);
  }
  return next;
}

}  // namespace sf::optimization
