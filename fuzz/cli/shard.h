// `--shard I/N`: which of a run's work this process does.
#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

namespace sf::cli {

struct Shard {
  /// From 1.
  int index = 1;
  int count = 1;

  /// Every N-th item, so that slow neighbours spread.
  template <class Item>
  std::vector<Item> share_of(std::vector<Item> items) const {
    std::vector<Item> share;
    for (size_t next = index - 1; next < items.size(); next += count)
      share.push_back(std::move(items[next]));
    return share;
  }

  /// A shard beyond the last property would have nothing to search. It takes one that another
  /// shard has too, and must then draw other cases.
  bool repeats(size_t properties) const { return static_cast<size_t>(index) > properties; }
  template <class Item>
  std::vector<Item> searches_of(const std::vector<Item>& items) const {
    if (items.empty() || !repeats(items.size())) return share_of(items);
    return {items[(index - 1) % items.size()]};
  }
};

}  // namespace sf::cli
