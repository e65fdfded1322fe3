#include "fuzz/explain/growth.h"

#include <algorithm>
#include <array>
#include <span>
#include <unordered_set>

namespace sf::explain {

using engine::Node;
using engine::Path;

std::vector<Node> grown_together(const Node& tree) {
  // The sides of common images and patches. The last stands for the top of a stated range.
  constexpr auto sides = std::to_array<int64_t>(
      {2, 3, 4, 8, 16, 28, 32, 48, 64, 96, 128, 224, 256, 299, 384, 512, 1024, INT64_MAX});
  // A long list has a size in each element.
  constexpr size_t most_sizes_in_runs = 8;
  const std::vector<Path> sizes =
      paths_where(tree, [](const Node& node) { return node.kind == engine::Kind::size; });
  std::vector<std::span<const Path>> groups;
  for (const size_t length : {2, 3}) {
    for (size_t first = 0; first + length <= std::min(sizes.size(), most_sizes_in_runs); ++first) {
      groups.push_back(std::span(sizes).subspan(first, length));
    }
  }
  groups.emplace_back(sizes);

  std::vector<Node> drafts;
  std::unordered_set<uint64_t> seen = {hash_of(tree)};
  for (const int64_t side : sides) {
    for (const std::span<const Path> group : groups) {
      Node draft = tree;
      for (const Path& path : group) {
        Node& size = *node_at(draft, path);
        size.value = std::clamp(side, size.range.lo, size.range.hi);
      }
      if (seen.insert(hash_of(draft)).second) drafts.push_back(std::move(draft));
    }
  }
  return drafts;
}

}  // namespace sf::explain
