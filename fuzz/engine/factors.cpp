#include "fuzz/engine/factors.h"

#include <algorithm>

namespace sf::engine {
namespace {

/// Finds the ways to go on from `sizes`, one range at a time.
struct FactoringSearch {
  std::span<const Range> ranges;
  std::vector<int64_t> divisors;
  size_t most = 0;
  Shape sizes;
  std::vector<Shape> found;

  void extend(int64_t rest) {
    if (sizes.size() == ranges.size()) {
      if (rest == 1) found.push_back(sizes);
      return;
    }
    const bool is_last = sizes.size() + 1 == ranges.size();
    for (const int64_t size : is_last ? std::span(&rest, 1) : std::span(divisors)) {
      if (found.size() == most || size > rest) return;
      if (rest % size != 0 || !ranges[sizes.size()].holds(size)) continue;
      sizes.push_back(size);
      extend(rest / size);
      sizes.pop_back();
    }
  }
};

}  // namespace

std::vector<int64_t> divisors_of(int64_t number) {
  std::vector<int64_t> divisors;
  for (int64_t divisor = 1; divisor <= number / divisor; ++divisor) {
    if (number % divisor != 0) continue;
    divisors.push_back(divisor);
    if (divisor < number / divisor) divisors.push_back(number / divisor);
  }
  std::ranges::sort(divisors);
  return divisors;
}

std::vector<Shape> factorings_of(int64_t product, std::span<const Range> ranges, size_t most) {
  if (product < 1) return {};
  FactoringSearch search{.ranges = ranges, .divisors = divisors_of(product), .most = most};
  search.extend(product);
  return std::move(search.found);
}

}  // namespace sf::engine
