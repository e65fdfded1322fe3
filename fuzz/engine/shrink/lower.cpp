#include "fuzz/engine/shrink/lower.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace sf::engine {
namespace {

/// For a size that may lie above a threshold, which is most often at or after a power of two.
void lower_to_threshold(int64_t rejected, int64_t size, const AcceptInteger& accept) {
  // One step down tells whether to search at all.
  const auto step_down = [&](int steps) {
    for (int step = 0; step < steps; ++step, --size) {
      if (size - 1 <= rejected || !accept(size - 1)) return false;
    }
    return true;
  };
  if (!step_down(1)) return;
  const auto edge = static_cast<int64_t>(std::bit_floor(static_cast<uint64_t>(size - 1))) + 1;
  if (rejected < edge && edge <= size) {
    if (edge == size || accept(edge)) {
      size = edge;
      if (!step_down(2)) return;
    } else {
      rejected = edge;
    }
  }
  bisect(rejected, size, [&](uint64_t lower) { return accept(static_cast<int64_t>(lower)); });
}

void lower_real(double value, const Range& range, const AcceptNumber& accept) {
  const auto keep = [&](double candidate) {
    const bool kept =
        range.holds(candidate) && simplicity(candidate) < simplicity(value) && accept(candidate);
    if (kept) value = candidate;
    return kept;
  };
  if (keep(to_real(range.simplest())) || keep(1) || keep(-1)) return;
  if (std::isnan(value)) keep(HUGE_VAL);
  if (!std::isfinite(value)) keep(std::clamp(value, range.real_lo, range.real_hi));
  keep(std::abs(value));
  if (!std::isfinite(value) || value == 0) return;

  // For a huge or a tiny value it is the exponent that matters.
  const double sign = std::copysign(1.0, value);
  const int exponent = std::ilogb(value);
  if (std::abs(exponent) > 4 &&
      (keep(std::ldexp(sign, exponent)) || keep(std::ldexp(sign, exponent + 1)) || exponent > 53)) {
    lower_integer(std::ilogb(value), Range::integers(-1100, 1100),
                  [&](int64_t power) { return keep(std::ldexp(sign, static_cast<int>(power))); });
  }
  if (std::abs(value) > 0x1p53) return;

  for (int bits = 0; bits < fraction_bits(value); bits += 1 + (bits / 4)) {
    const double scaled = std::ldexp(value, bits);
    if (keep(std::ldexp(std::trunc(scaled), -bits))) break;
    if (keep(std::ldexp(std::trunc(scaled) + sign, -bits))) break;
  }
  // A fraction that matters seldom needs its whole part.
  if (std::abs(value) > 1 && !keep(std::fmod(value, 1))) keep(std::fmod(value, 1) + sign);
  const int bits = fraction_bits(value);
  const auto numerator = static_cast<int64_t>(std::ldexp(value, bits));
  lower_integer(numerator, Range::integers(-std::abs(numerator), std::abs(numerator)),
                [&](int64_t lower) { return keep(std::ldexp(static_cast<double>(lower), -bits)); });
}

}  // namespace

uint64_t bisect(uint64_t rejected, uint64_t accepted, const std::function<bool(uint64_t)>& accept) {
  while (accepted - rejected > 1) {
    const uint64_t middle = rejected + ((accepted - rejected) / 2);
    (accept(middle) ? accepted : rejected) = middle;
  }
  return accepted;
}

uint64_t lower_count(uint64_t accepted, const std::function<bool(uint64_t)>& accept) {
  uint64_t rejected = 0;
  for (uint64_t probe = 1; probe < accepted; probe = std::max<uint64_t>(2, probe * probe)) {
    if (accept(probe)) return bisect(rejected, probe, accept);
    rejected = probe;
    if (probe >= uint64_t{1} << 32) break;
  }
  return bisect(rejected, accepted, accept);
}

void lower_size(int64_t size, const Range& range, const AcceptInteger& accept) {
  const int64_t lowest = std::max<int64_t>(range.lo, 1);
  if (size == 0) {
    // An empty axis counts as a choice, so any other size is simpler.
    for (int64_t other = lowest; other <= std::min(range.hi, lowest + 2) && !accept(other);)
      ++other;
    return;
  }
  if (size <= lowest || accept(lowest)) return;
  // Size failures repeat (33, 65, 97), so bisection would stop at any of them. This tries one size
  // between each two powers of two, from the smallest up: the one with the same low bits.
  int64_t rejected = lowest;
  for (int64_t power = 1; power <= (size - 1) / 2; power *= 2) {
    const int64_t lower = power + 1 + ((size - 1) % power);
    if (lower <= lowest) continue;
    if (accept(lower)) return lower_to_threshold(rejected, lower, accept);
    rejected = lower;
  }
  lower_to_threshold(rejected, size, accept);
}

void lower_integer(int64_t value, const Range& range, const AcceptInteger& accept) {
  const int64_t simplest = to_integer(range.simplest());
  if (value == simplest || accept(simplest)) return;
  if (value < 0 && value >= -range.hi && range.hi > 0 && accept(-value)) value = -value;

  const bool upward = value > simplest;
  const auto origin = static_cast<uint64_t>(simplest);
  const auto accept_distance = [&](uint64_t distance) {
    return accept(static_cast<int64_t>(upward ? origin + distance : origin - distance));
  };
  uint64_t distance =
      upward ? static_cast<uint64_t>(value) - origin : origin - static_cast<uint64_t>(value);
  if (distance > 1 && accept_distance(1)) distance = 1;
  // One step down tells whether to search at all. Two steps get past a failure that needs parity.
  for (const uint64_t stride : {1, 2}) {
    if (distance <= stride || !accept_distance(distance - stride)) continue;
    const uint64_t remainder = distance % stride;
    const uint64_t strides = lower_count((distance / stride) - 1, [&](uint64_t count) {
      return accept_distance((count * stride) + remainder);
    });
    distance = (strides * stride) + remainder;
    break;
  }
  // Integers count 0, 1, -1, 2, so the other sign may hold a simpler one.
  if (simplest == 0 && distance > 1) {
    const auto nearer = static_cast<int64_t>(distance - 1);
    if (range.holds(upward ? -nearer : nearer)) accept(upward ? -nearer : nearer);
  }
}

void lower_number(Kind kind, Number value, const Range& range, const AcceptNumber& accept) {
  if (range.is_real) return lower_real(to_real(value), range, accept);
  (kind == Kind::size ? lower_size : lower_integer)(to_integer(value), range, accept);
}

void erase_runs(const std::function<int64_t()>& length, int64_t min_length,
                const std::function<void(int64_t, int64_t)>& erase) {
  for (int64_t run = length() - min_length; run > 0; run = run == 1 ? 0 : (run + 1) / 2) {
    for (int64_t end = length(); end > 0 && length() - run >= min_length;) {
      const int64_t first = std::max<int64_t>(0, std::min(end, length()) - run);
      erase(first, run);
      end = first;
    }
  }
}

}  // namespace sf::engine
