// Float64 arithmetic that carries the range of results that a narrower dtype may give.
//
// Adam divides by a root that may be as small as its own error, so no one tolerance fits it. An
// interval is tight where a formula is well conditioned, and wide just where it is not.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include <shapefuzz/dtype.h>

namespace sf::optimization {

struct Interval {
  double lo = 0;
  double hi = 0;

  static Interval exactly(double value) {
    return std::isfinite(value) ? Interval{value, value} : unknown();
  }
  /// After an overflow or a possible 0/0, when any result is right, NaN among them.
  static Interval unknown() { return {-HUGE_VAL, HUGE_VAL}; }

  bool is_known() const { return hi != HUGE_VAL; }
  bool is_zero() const { return lo == 0 && hi == 0; }
  bool holds(double value) const { return !is_known() || (lo <= value && value <= hi); }
  double middle() const { return (lo + hi) / 2; }
  double magnitude() const { return std::max(-lo, hi); }
  Interval operator-() const { return {-hi, -lo}; }
};
using Intervals = std::vector<Interval>;

/// Each operation allows a whole epsilon, twice what rounding costs. The other half is for an
/// equivalent order of operations, and for the reference's own rounding when the dtype is f64.
class Arithmetic {
 public:
  explicit Arithmetic(DType dtype)
      : epsilon_(epsilon_of(dtype)),
        // Hardware may flush subnormals to zero, but not those of f16, which it widens first.
        underflow_(dtype == f16 ? tiny_of(f16) * epsilon_of(f16) : tiny_of(dtype)),
        max_(max_of(dtype)) {}

  /// Allows for the rounding of a value as large as `magnitude`.
  Interval widened(Interval x, double magnitude) const {
    const double error = (epsilon_ * magnitude) + underflow_;
    x = {x.lo - error, x.hi + error};
    return x.lo >= -max_ && x.hi <= max_ ? x : Interval::unknown();
  }
  Interval rounded(Interval x) const { return x.is_zero() ? x : widened(x, x.magnitude()); }
  Interval constant(double value) const { return rounded({value, value}); }

  Interval add(Interval a, Interval b) const {
    if (a.is_zero() || b.is_zero()) return a.is_zero() ? b : a;
    return widened({a.lo + b.lo, a.hi + b.hi}, a.magnitude() + b.magnitude());
  }

  Interval multiply(Interval a, Interval b) const {
    if (!a.is_known() || !b.is_known()) return Interval::unknown();
    if (a.is_zero() || b.is_zero()) return {};
    return spanning(a.lo * b.lo, a.lo * b.hi, a.hi * b.lo, a.hi * b.hi);
  }

  Interval divide(Interval a, Interval b) const {
    if (!a.is_known() || b.holds(0)) return Interval::unknown();
    if (a.is_zero()) return {};
    return spanning(a.lo / b.lo, a.lo / b.hi, a.hi / b.lo, a.hi / b.hi);
  }

  /// Of a value that cannot be negative, whatever its interval says.
  Interval root(Interval x) const {
    if (!x.is_known()) return x;
    Interval result = rounded({std::sqrt(std::max(x.lo, 0.0)), std::sqrt(x.hi)});
    result.lo = std::max(result.lo, 0.0);
    return result;
  }

  /// In any order.
  Interval sum(const Intervals& terms) const {
    Interval total;
    double magnitude = 0;
    for (const Interval& term : terms) {
      total = {total.lo + term.lo, total.hi + term.hi};
      magnitude += term.magnitude();
    }
    if (magnitude > max_) return Interval::unknown();
    return magnitude == 0 ? total : widened(total, magnitude * static_cast<double>(terms.size()));
  }

 private:
  Interval spanning(double a, double b, double c, double d) const {
    const Interval x{std::min(std::min(a, b), std::min(c, d)),
                     std::max(std::max(a, b), std::max(c, d))};
    return widened(x, x.magnitude());
  }

  double epsilon_;
  double underflow_;
  double max_;
};

inline Intervals exact_intervals(const std::vector<double>& values) {
  Intervals intervals(values.size());
  std::ranges::transform(values, intervals.begin(), Interval::exactly);
  return intervals;
}

}  // namespace sf::optimization
