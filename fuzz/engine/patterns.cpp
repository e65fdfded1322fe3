// What each fill pattern produces. Stored cases depend on every constant here.
#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "fuzz/engine/fill.h"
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
      case Pattern::tiny:
        return tiny(bits, 0);
      case Pattern::level:
        return moderate(bits);
      case Pattern::ramp:
      case Pattern::uniform:
        break;
    }
    return any(bits);
  }

  T any(uint64_t bits) const { return uniform(lo_, hi_, bits); }

  /// Integers stay uniform.
  T moderate(uint64_t bits) const {
    return is_real ? uniform(near_zero(-16), near_zero(16), bits) : any(bits);
  }

  /// Binary fractions, whose sums and products are exact.
  T eighths(uint64_t bits) const {
    if constexpr (is_real) return std::clamp((std::round(moderate(bits) * 8) / 8) + 0.0, lo_, hi_);
    return any(bits);
  }

  /// Close to the simplest value, where the epsilon of a norm or of an optimizer counts.
  T tiny(uint64_t bits, int64_t seed) const {
    if constexpr (is_real) {
      const double reach = std::ldexp(std::min(hi_ - lo_, 1.0), -5 - static_cast<int>(seed % 13));
      return uniform(near_zero(-reach), near_zero(reach), bits);
    }
    return uniform(near_zero(-1), near_zero(1), bits);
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
class Varying {
 public:
  Varying(const Fill& fill, const TakeBlock<T>& take)
      : fill_(fill), patterns_(fill.range), take_(take) {}

  void write() {
    write_axis(0, is_ramp() ? 0 : mix(static_cast<uint64_t>(fill_.seed) + golden_step));
    flush();
  }

 private:
  bool is_ramp() const { return fill_.pattern == Pattern::ramp; }
  uint64_t origin(size_t axis) const { return fill_.origin.empty() ? 0 : fill_.origin[axis]; }

  uint64_t weight(size_t axis) const {
    const size_t from_last = fill_.shape.size() - 1 - axis;
    if (!is_ramp()) return mix(from_last + 1) | 1;
    uint64_t weight = 1;
    for (size_t step = 0; step < from_last; ++step) weight = (weight * 5) + 2;
    return weight;
  }

  void write_axis(size_t axis, uint64_t base) {
    if (fill_.shape.empty()) return write_row(base, 0, 0, 1);
    const uint64_t step = weight(axis);
    if (axis + 1 == fill_.shape.size())
      return write_row(base, step, origin(axis), fill_.shape[axis]);
    for (int64_t index = 0; index < fill_.shape[axis]; ++index) {
      write_axis(axis + 1, base + (step * (origin(axis) + index)));
    }
  }

  void write_row(uint64_t base, uint64_t step, uint64_t first, uint64_t length) {
    // A loop for each pattern, so that none decides anew for each element.
    const auto each = [&](const auto& value_at) {
      for (uint64_t done = 0; done < length;) {
        const uint64_t count = std::min(length - done, block_.size() - used_);
        T* out = block_.data() + used_;
        for (uint64_t index = 0; index < count; ++index)
          out[index] = value_at(first + done + index);
        done += count;
        used_ += count;
        if (used_ == block_.size()) flush();
      }
    };
    // A copy, which the compiler knows that no element overwrites.
    const Patterns<T> patterns = patterns_;
    const auto bits = [=](uint64_t along) { return mix(base + (step * along)); };
    const uint64_t run = 2 + (fill_.seed % 15);
    switch (fill_.pattern) {
      case Pattern::ramp:
        return each([&](uint64_t along) { return patterns.ramp(base + (step * along)); });
      case Pattern::runs:
        return each([&](uint64_t along) { return patterns.eighths(bits(along / run)); });
      case Pattern::eighths:
        return each([&](uint64_t along) { return patterns.eighths(bits(along)); });
      case Pattern::uniform:
        return each([&](uint64_t along) { return patterns.any(bits(along)); });
      case Pattern::tiny:
        return each([&](uint64_t along) { return patterns.tiny(bits(along), fill_.seed); });
      default:
        return each([&](uint64_t along) { return patterns.value(fill_.pattern, bits(along)); });
    }
  }

  void flush() { take_(std::span(block_).first(std::exchange(used_, 0))); }

  const Fill& fill_;
  Patterns<T> patterns_;
  const TakeBlock<T>& take_;
  std::array<T, 512> block_;
  size_t used_ = 0;
};

template <class T>
std::vector<T> values_of(const Fill& fill) {
  const auto count = static_cast<size_t>(element_count(fill.shape));
  std::vector<T> values;
  if (varies(fill.pattern)) {
    values.reserve(count);
    varying_values<T>(fill, [&](std::span<const T> block) {
      values.insert(values.end(), block.begin(), block.end());
    });
  } else {
    values.assign(count, std::get<T>(constant_value(fill)));
  }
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

template <class T>
void varying_values(const Fill& fill, const TakeBlock<T>& take) {
  if (element_count(fill.shape) > 0) Varying<T>(fill, take).write();
}
template void varying_values(const Fill&, const TakeBlock<double>&);
template void varying_values(const Fill&, const TakeBlock<int64_t>&);

Number constant_value(const Fill& fill) {
  return pattern_value(fill.pattern, fill.range,
                       mix(static_cast<uint64_t>(fill.seed) + golden_step));
}

std::vector<int64_t> integer_values(const Fill& fill) { return values_of<int64_t>(fill); }
std::vector<double> real_values(const Fill& fill) { return values_of<double>(fill); }

}  // namespace sf::engine
