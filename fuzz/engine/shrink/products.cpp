// Passes over sizes that make up for each other, so that one can fall only if another rises.
#include <algorithm>
#include <cmath>

#include "fuzz/engine/factors.h"
#include "fuzz/engine/shrink/contents.h"
#include "fuzz/engine/shrink/passes.h"

namespace sf::engine {
namespace {

/// Trying every pair of a long list's sizes would be quadratic.
constexpr size_t most_sizes = 8;

std::vector<Path> first_few(std::vector<Path> paths) {
  paths.resize(std::min(paths.size(), most_sizes));
  return paths;
}

Edit with_sizes(const std::vector<Path>& paths, const Shape& sizes) {
  return [=](Node& tree) {
    for (size_t index = 0; index < paths.size(); ++index)
      set_value_at(tree, paths[index], sizes[index]);
  };
}

bool move_between(Search& search, const Path& from, const Path& to) {
  const Node giver = search.at(from);
  const Node taker = search.at(to);
  const auto moved = [&](int64_t size) {
    return with_sizes({from, to}, {simplest_value(Kind::size, giver.range), size});
  };
  const auto is_too_large = [&](uint64_t size) {
    return !search.is_smaller(moved(static_cast<int64_t>(size)));
  };
  const int64_t most =
      std::min(taker.range.hi,
               std::max(saturating_multiply(giver.value, taker.value), giver.value + taker.value));
  if (most <= taker.value) return false;
  // The bisection is for sizes of different arrays. It makes no call, but builds each case.
  int64_t largest = is_too_large(most) ? most - 1 : most;
  if (largest > taker.value && is_too_large(largest))
    largest = static_cast<int64_t>(bisect(taker.value, largest, is_too_large)) - 1;
  // The failure may need an odd size, or another remainder.
  const int64_t least = std::max(taker.value, largest - std::clamp<int64_t>(largest / 8, 2, 8));
  for (int64_t size = largest; size > least; --size) {
    if (attempt_shape(search, moved(size))) return true;
  }
  return false;
}

bool lower_product(Search& search, const std::vector<Path>& paths, int64_t least_size) {
  constexpr int64_t largest_product = int64_t{1} << 33;
  int64_t product = 1;
  for (const Path& path : paths) product = saturating_multiply(product, search.at(path).value);
  if (product == 0 || product > largest_product) return false;
  std::vector<Range> ranges;
  for (const Path& path : paths) {
    const Range& range = search.at(path).range;
    ranges.push_back(Range::integers(std::max(least_size, range.lo), range.hi));
  }
  const int64_t least = std::max(product / 2, product - 512);
  // A small product has few below it, and other passes reach most of those.
  auto attempts = static_cast<size_t>(std::min<int64_t>(product / 8, 16));
  for (int64_t next = product; next > least && attempts > 0; --next) {
    for (const Shape& sizes : factorings_of(next, ranges, attempts)) {
      const Edit edit = with_sizes(paths, sizes);
      if (!search.is_smaller(edit)) continue;
      --attempts;
      if (!attempt_shape(search, edit)) continue;
      std::vector<Shape> lower;
      for (int64_t below = least + 1; below < next; ++below)
        std::ranges::move(factorings_of(below, ranges, 1), std::back_inserter(lower));
      bisect(0, lower.size() + 1, [&](uint64_t count) {
        return attempt_shape(search, with_sizes(paths, lower[count - 1]));
      });
      return true;
    }
  }
  return false;
}

/// First with no size below the smallest, since each may have a threshold of its own.
bool lower_product(Search& search, const std::vector<Path>& paths) {
  int64_t smallest = INT64_MAX;
  for (const Path& path : paths) smallest = std::min(smallest, search.at(path).value);
  return lower_product(search, paths, smallest) || lower_product(search, paths, 2);
}

/// Sizes of different arrays add up, so the same product takes the fewest elements when they are
/// equal.
bool even_out(Search& search, const Path& first, const Path& second) {
  const int64_t product = saturating_multiply(search.at(first).value, search.at(second).value);
  const auto root = static_cast<int64_t>(std::sqrt(static_cast<double>(product)));
  return root > 1 && std::ranges::any_of(std::array{root - 1, root}, [&](int64_t size) {
           return attempt_shape(search,
                                with_sizes({first, second}, {size, ((product - 1) / size) + 1}));
         });
}

}  // namespace

void move_size(Search& search) {
  for (const Path& from : first_few(search.paths(is_open_size))) {
    for (const Path& to : first_few(search.paths(of_kind(Kind::size)))) {
      if (to != from && move_between(search, from, to)) return;
    }
  }
}

void factor_sizes(Search& search) {
  constexpr size_t most_factors = 4;
  const std::vector<Path> sizes = first_few(search.paths(is_open_size));
  if (sizes.size() > 2 && sizes.size() <= most_factors && lower_product(search, sizes)) return;
  for (auto first = sizes.begin(); first != sizes.end(); ++first) {
    for (auto second = first + 1; second != sizes.end(); ++second) {
      if (lower_product(search, {*first, *second}) || even_out(search, *first, *second)) return;
    }
  }
}

}  // namespace sf::engine
