// A seeded generator of our own, because the standard distributions differ between libraries.
#pragma once

#include <cstdint>
#include <iterator>

#include "fuzz/engine/hash.h"

namespace sf::engine {

/// Maps random bits onto lo..hi, keeping their order.
inline int64_t scale_bits(uint64_t bits, int64_t lo, int64_t hi) {
  const __uint128_t count = __uint128_t{static_cast<uint64_t>(hi) - static_cast<uint64_t>(lo)} + 1;
  return static_cast<int64_t>(static_cast<uint64_t>(lo) +
                              static_cast<uint64_t>((bits * count) >> 64));
}

class Random {
 public:
  explicit Random(uint64_t seed) : state_(seed) {}

  uint64_t bits() { return mix(state_ += golden_step); }
  int64_t between(int64_t lo, int64_t hi) { return scale_bits(bits(), lo, hi); }
  size_t below(size_t count) {
    return static_cast<size_t>(between(0, static_cast<int64_t>(count) - 1));
  }
  bool percent(int chance) { return between(0, 99) < chance; }

  template <class Items>
  auto& one_of(Items& items) {
    return items[below(std::size(items))];
  }

 private:
  uint64_t state_;
};

}  // namespace sf::engine
