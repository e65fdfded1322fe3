// What each fill pattern produces. Stored cases depend on every constant here.
#include "fuzz/engine/patterns.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "fuzz/engine/random.h"

namespace sf::engine {
namespace {

int64_t uniform(int64_t lo, int64_t hi, uint64_t bits) { return scale_bits(bits, lo, hi); }

double uniform(double lo, double hi, uint64_t bits) {
  const double share = static_cast<double>(bits >> 11) * 0x1p-53;
  return std::clamp((lo * (1 - share)) + (hi * share), lo, hi);
}

/// The patterns over one range, with T its type.
template <class T>
class Patterns {
 public:
  explicit Patterns(const Range& range)
      : lo_(std::get<T>(range.lowest())),
        hi_(std::get<T>(range.highest())),
        zero_(std::get<T>(range.simplest())),
        special_(range.special) {}

  T value(Pattern pattern, uint64_t bits) const {
    switch (pattern) {
      case Pattern::zeros:
        return zero_;
      case Pattern::ones:
        return std::clamp(T{1}, lo_, hi_);
      case Pattern::max:
        return hi_;
      case Pattern::small:
        return small(bits);
      case Pattern::sparse:
        return bits % 8 == 0 ? eighths(bits) : zero_;
      case Pattern::constant:
      case Pattern::runs:
      case Pattern::eighths:
        return eighths(bits);
      case Pattern::edges:
        return edge(bits);
      case Pattern::ramp:
      case Pattern::uniform:
        break;
    }
    return uniform(lo_, hi_, bits);
  }

  /// Climbs from just above the simplest value, and wraps round at the top of the range.
  T ramp(uint64_t step) const {
    constexpr double most_steps = 4093;
    const double span = static_cast<double>(hi_) - static_cast<double>(lo_);
    const double unit = is_real ? std::min(span / 64, 0.25) : 1;
    if (span == 0) return lo_;
    const double start = std::max(static_cast<double>(lo_) - static_cast<double>(zero_),
                                  -std::floor(most_steps / 2) * unit);
    const auto count = static_cast<uint64_t>(std::min(span / unit + 1, most_steps));
    const auto index = (static_cast<uint64_t>(-start / unit) + 1 + step) % count;
    return near_zero(static_cast<T>(start + (static_cast<double>(index) * unit)));
  }

 private:
  static constexpr bool is_real = std::is_floating_point_v<T>;

  T near_zero(T distance) const {
    if constexpr (is_real) {
      return std::clamp(zero_ + distance, lo_, hi_);
    } else {
      return std::clamp(saturating_add(zero_, distance), lo_, hi_);
    }
  }

  T small(uint64_t bits) const {
    const T value = uniform(near_zero(-2), near_zero(2), bits);
    if constexpr (is_real) return std::clamp(std::round(value) + 0.0, lo_, hi_);
    return value;
  }

  /// Binary fractions, whose sums and products are exact. Integers stay uniform.
  T eighths(uint64_t bits) const {
    if constexpr (is_real) {
      return std::clamp((std::round(uniform(near_zero(-16), near_zero(16), bits) * 8) / 8) + 0.0,
                        lo_, hi_);
    }
    return uniform(lo_, hi_, bits);
  }

  T edge(uint64_t bits) const {
    Random random(bits);
    if constexpr (is_real) {
      using Limits = std::numeric_limits<double>;
      const std::array specials = {Limits::quiet_NaN(), Limits::infinity(), -Limits::infinity(),
                                   -0.0};
      if (special_ && random.percent(25)) return random.one_of(specials);
    }
    if (random.percent(50)) {
      const std::array ends = {lo_, hi_, hi_, zero_, near_zero(1), near_zero(-1)};
      return random.one_of(ends);
    }
    const double reach = std::max({std::abs(to_real(lo_)), std::abs(to_real(hi_)), 1.0});
    const T sign = lo_ < 0 && (hi_ <= 0 || random.percent(50)) ? -1 : 1;
    if constexpr (is_real) {
      const int top = std::ilogb(reach);
      const auto exponent = static_cast<int>(random.between(-std::max(top, 12), top));
      return std::clamp(std::ldexp(sign, exponent), lo_, hi_);
    } else {
      const int64_t power = int64_t{1} << random.between(0, std::min(std::ilogb(reach), 62));
      return std::clamp(sign * (power + random.between(-1, 1)), lo_, hi_);
    }
  }

  T lo_;
  T hi_;
  T zero_;
  bool special_;
};

/// An element depends on its coordinates alone, not on the shape, so cropping keeps the survivors.
/// Axes count from the last, so that adding a leading axis keeps them too.
template <class T>
void write_varying(const Fill& fill, const Patterns<T>& patterns, std::vector<T>& values) {
  const size_t rank = fill.shape.size();
  const bool is_ramp = fill.pattern == Pattern::ramp;
  std::vector<uint64_t> weights(rank);
  uint64_t ramp_weight = 1;
  for (size_t from_last = 0; from_last < rank; ++from_last) {
    weights[rank - 1 - from_last] = is_ramp ? ramp_weight : mix(from_last + 1) | 1;
    ramp_weight = (ramp_weight * 5) + 2;
  }
  const Shape origin = fill.origin.empty() ? Shape(rank, 0) : fill.origin;
  const int64_t row_length = rank == 0 ? 1 : fill.shape.back();
  const uint64_t first = rank == 0 ? 0 : static_cast<uint64_t>(origin.back());
  const uint64_t last_weight = rank == 0 ? 0 : weights.back();
  const uint64_t run = fill.pattern == Pattern::runs ? 2 + (fill.seed % 15) : 1;
  Shape row(rank, 0);
  for (T* out = values.data(); out != values.data() + values.size(); out += row_length) {
    uint64_t base = is_ramp ? 0 : mix(static_cast<uint64_t>(fill.seed) + golden_step);
    for (size_t axis = 0; axis + 1 < rank; ++axis) {
      base += weights[axis] * (static_cast<uint64_t>(row[axis]) + origin[axis]);
    }
    for (int64_t column = 0; column < row_length; ++column) {
      const uint64_t along = first + column;
      const uint64_t key = base + (last_weight * (run == 1 ? along : along / run));
      out[column] = is_ramp ? patterns.ramp(key) : patterns.value(fill.pattern, mix(key));
    }
    for (size_t axis = std::max<size_t>(rank, 1) - 1; axis-- > 0;) {
      if (++row[axis] < fill.shape[axis]) break;
      row[axis] = 0;
    }
  }
}

template <class T>
std::vector<T> values_of(const Fill& fill) {
  const Patterns<T> patterns(fill.range);
  std::vector<T> values(static_cast<size_t>(element_count(fill.shape)),
                        varies(fill.pattern) ? T{} : std::get<T>(constant_value(fill)));
  if (varies(fill.pattern)) write_varying(fill, patterns, values);
  for (const Fill::Element& element : fill.set) {
    values[static_cast<size_t>(element.position)] = std::get<T>(element.value);
  }
  return values;
}

}  // namespace

Number pattern_value(Pattern pattern, const Range& range, uint64_t bits) {
  if (range.is_real) return Patterns<double>(range).value(pattern, bits);
  return Patterns<int64_t>(range).value(pattern, bits);
}

Number constant_value(const Fill& fill) {
  return pattern_value(fill.pattern, fill.range, mix(static_cast<uint64_t>(fill.seed) + golden_step));
}

std::vector<int64_t> integer_values(const Fill& fill) { return values_of<int64_t>(fill); }
std::vector<double> real_values(const Fill& fill) { return values_of<double>(fill); }

}  // namespace sf::engine
