// Which kinds of dims have been tried. A rule is wrong if it lacks an alternative or an exception,
// and those are mostly one or two traits such as `L % 32 == 1` and `H == W`. So the case that tells
// most is the one with the most traits, and pairs of them, that no case before it had.
#pragma once

#include "fuzz/explain/features.h"

namespace sf::explain {

struct Traits {
  /// Few and broad, so that every pair of them can be tried.
  std::vector<uint64_t> broad;
  /// These count only alone.
  std::vector<uint64_t> narrow;
  /// Which dims are 0, which are 1, and which are more.
  uint64_t pattern = 0;
};

Traits traits_of(const Point& point, const Evidence& evidence);

class Coverage {
 public:
  void add(const Traits& traits);
  int64_t novelty_of(const Traits& traits) const;

 private:
  static constexpr size_t slots = 1 << 18;

  /// By hash. A collision only makes a case look a little less new.
  std::vector<bool> seen_ = std::vector<bool>(slots);
};

}  // namespace sf::explain
