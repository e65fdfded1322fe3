// The sizes and the values of one very large case.
#include <algorithm>
#include <cmath>

#include "fuzz/engine/edit.h"
#include "fuzz/engine/large/ladders.h"

namespace sf::engine {
namespace {

/// From here on a case takes gigabytes, and constant values are the quickest to write.
constexpr int first_huge_limit = 31;

/// Returns the count that the sizes reach.
double grow_factors(const Ladder& ladder, double count, Node& draft) {
  const bool is_even = ladder.style == Ladder::Style::places;
  std::vector<Ladder::Factor> factors(ladder.factors.rbegin(), ladder.factors.rend());
  // What the short ones cannot take is left to the long ones; or else the long ones take it all.
  std::ranges::stable_sort(factors, [&](const auto& one, const auto& other) {
    return is_even ? one.hi < other.hi : one.hi > other.hi;
  });
  const auto least = [&](const Ladder::Factor& factor) {
    return std::max(static_cast<double>(amount_of(*node_at(draft, factor.path))), 1.0);
  };
  int powers_left = 0;
  double reached = ladder.scale;
  for (const Ladder::Factor& factor : factors) {
    powers_left += factor.power;
    reached *= std::pow(least(factor), factor.power);
  }
  for (const Ladder::Factor& factor : factors) {
    const double before = least(factor);
    const double growth = std::pow(count / reached, 1.0 / (is_even ? powers_left : factor.power));
    const double wanted = std::max(std::ceil((before * growth) - 1e-6), before);
    const double size = std::min(wanted, static_cast<double>(factor.hi));
    set_amount(*node_at(draft, factor.path), static_cast<int64_t>(size));
    reached *= std::pow(size / before, factor.power);
    powers_left -= factor.power;
  }
  return reached;
}

/// Ones, whose sums are exact, but for the last two, which a wrapped offset misses.
void fill_for_counts(Fill& fill, bool holds_indices) {
  fill.pattern = holds_indices ? Pattern::max : Pattern::ones;
  fill.set = {{-1, int64_t{0}}};
  if (!holds_indices && to_real(fill.range.highest()) > 1)
    fill.set = {{-2, int64_t{0}}, {-1, int64_t{2}}};
}

/// Small whole numbers, whose sums are exact too. Most labels are alike, so that one count is
/// large.
void fill_for_places(Fill& fill, bool holds_indices) {
  constexpr int64_t most_labels = 16;
  if (fill.range.is_real) {
    const bool has_whole_numbers = fill.range.real_hi - fill.range.real_lo >= 1;
    fill.pattern = has_whole_numbers ? Pattern::small : Pattern::uniform;
  } else if (fill.range.lo < 0) {
    fill.pattern = holds_indices ? Pattern::uniform : Pattern::small;
  } else {
    fill.pattern =
        holds_indices || fill.range.hi > most_labels ? Pattern::uniform : Pattern::sparse;
  }
}

}  // namespace

// Far enough that a stuck count is beyond rounding, and that many places are wrong.
int64_t count_past(int limit) {
  const int64_t power = int64_t{1} << limit;
  return power + (power / (limit < first_huge_limit ? 4 : 16));
}

std::optional<Node> draft_of(const Ladder& ladder, int limit, int64_t count) {
  const bool shows_places = ladder.style == Ladder::Style::places;
  Node draft = ladder.base;
  int64_t seed = 0;
  for (const Path& path : paths_where(draft, of_kind(Kind::array))) {
    const bool holds_indices = std::ranges::count(ladder.indices, path) > 0;
    edit_fill(*node_at(draft, path), [&](Fill& fill) {
      fill = {.shape = fill.shape, .range = fill.range, .seed = ++seed};
      shows_places&& limit < first_huge_limit ? fill_for_places(fill, holds_indices)
                                              : fill_for_counts(fill, holds_indices);
    });
  }
  // One style ends in a tail, and the other in a whole block.
  const double reached =
      grow_factors(ladder, static_cast<double>(count + (shows_places ? 1 : 0)), draft);
  if (reached <= std::ldexp(1.0, limit)) return std::nullopt;
  return draft;
}

int64_t count_in(const Ladder& ladder, const Node& tree) {
  if (ladder.array) {
    const Node* array = node_at(tree, *ladder.array);
    return array != nullptr && array->fill ? element_count(array->fill->shape) : 0;
  }
  int64_t count = 1;
  for (const Ladder::Factor& factor : ladder.factors) {
    const Node* node = node_at(tree, factor.path);
    count = saturating_multiply(count, node == nullptr ? 0 : amount_of(*node));
  }
  return count;
}

}  // namespace sf::engine
