#include "fuzz/explain/coverage.h"

#include <algorithm>
#include <bit>

#include "fuzz/engine/hash.h"

namespace sf::explain {
namespace {

uint64_t hash_of(std::initializer_list<int64_t> parts) {
  uint64_t hash = 0;
  for (const int64_t part : parts) hash = engine::combine(hash, static_cast<uint64_t>(part));
  return hash;
}

int64_t bits_of(int64_t value) {
  return value < 0 ? -1 : std::bit_width(static_cast<uint64_t>(value));
}

bool is_edge(int64_t value) {
  const auto is_power = [](uint64_t number) { return std::has_single_bit(number); };
  const auto size = static_cast<uint64_t>(value);
  return value <= 20 || is_power(size - 1) || is_power(size) || is_power(size + 1);
}

void add_traits_of_dim(Traits& traits, int64_t dim, int64_t value, int64_t at_minimum) {
  traits.broad.push_back(hash_of({dim, 0, value <= 4 ? value : 4 + (bits_of(value - 1) / 2)}));
  traits.narrow.push_back(hash_of({dim, 1, bits_of(value)}));
  if (is_edge(value)) traits.narrow.push_back(hash_of({dim, 2, std::max<int64_t>(value, -2)}));
  if (value < 2) return;
  traits.broad.push_back(hash_of({dim, 3, value % 4}));
  for (const int64_t modulus : {3, 8, 16, 32, 64}) {
    const int64_t rest = value % modulus;
    if (value >= modulus && rest <= 1) traits.broad.push_back(hash_of({dim, 4, modulus, rest}));
    if (value > modulus && modulus <= 32) traits.narrow.push_back(hash_of({dim, 5, modulus, rest}));
  }
  // A failure may repeat with any period.
  for (int64_t period = 5; period <= 64 && value > at_minimum && at_minimum >= 0; ++period) {
    if ((value - at_minimum) % period == 0) traits.narrow.push_back(hash_of({dim, 6, period}));
  }
}

void add_traits_of_pair(Traits& traits, int64_t pair, int64_t a, int64_t b) {
  const auto [low, high] = std::minmax(a, b);
  if (low < 2) return;
  const int64_t order = a == b ? 0 : a < b ? 1 : 2;
  traits.broad.push_back(hash_of({pair, 7, order}));
  if (high > low && high % low == 0) traits.broad.push_back(hash_of({pair, 8, order}));
  if (high - low <= 2) traits.narrow.push_back(hash_of({pair, 9, a - b}));
  if (high % low == 0 && high / low <= 4)
    traits.narrow.push_back(hash_of({pair, 10, order, high / low}));
  traits.narrow.push_back(hash_of({pair, 11, bits_of(engine::saturating_multiply(a, b))}));
}

/// Calls `action` with the hash of each trait and pair, and with its weight.
template <class Action>
void for_each_key(const Traits& traits, const Action& action) {
  constexpr int64_t weight_alone = 12;
  action(traits.pattern, 24 * weight_alone);
  for (const uint64_t trait : traits.narrow) action(trait, weight_alone);
  for (size_t one = 0; one < traits.broad.size(); ++one) {
    action(traits.broad[one], 8 * weight_alone);
    for (size_t other = 0; other < one; ++other) action(traits.broad[one] + traits.broad[other], 1);
  }
}

}  // namespace

Traits traits_of(const Point& point, const Evidence& evidence) {
  // The pairs of traits grow with the fourth power of it.
  constexpr int64_t most_paired_dims = 12;
  const int64_t count = std::ssize(point);
  Traits traits;
  for (int64_t dim = 0; dim < count; ++dim) {
    add_traits_of_dim(traits, dim, point[dim], evidence.failing.front()[dim]);
    for (int64_t other = 0; other < dim && dim < most_paired_dims; ++other)
      add_traits_of_pair(traits, (dim * count) + other, point[other], point[dim]);
  }
  // Broadcasting, squeezing and strides all turn on which sizes are 1.
  uint64_t ones = 0;
  for (const int64_t value : point) ones = engine::combine(ones, std::clamp<int64_t>(value, 0, 2));
  traits.pattern = ones;
  for (int64_t index = 0; index < std::ssize(evidence.conditions); ++index)
    traits.broad.push_back(hash_of({index, 12, evidence.conditions[index].at(point).value_or(-1)}));
  return traits;
}

void Coverage::add(const Traits& traits) {
  for_each_key(traits, [&](uint64_t key, int64_t) { seen_[key % slots] = true; });
}

int64_t Coverage::novelty_of(const Traits& traits) const {
  int64_t novelty = 0;
  for_each_key(traits,
               [&](uint64_t key, int64_t weight) { novelty += seen_[key % slots] ? 0 : weight; });
  return novelty;
}

}  // namespace sf::explain
