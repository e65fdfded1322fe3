// The small cases from which very large ones grow.
#include <algorithm>
#include <set>

#include "fuzz/engine/edit.h"
#include "fuzz/engine/large/ladders.h"

namespace sf::engine {
namespace {

Node marked(Node tree) {
  tree.children.push_back({.kind = Kind::flag, .name = std::string(very_large_mark), .value = 1});
  return tree;
}

/// With a few elements in each list, and two axes where the rank is free, so that there are
/// offsets.
Node with_longer_lists(Node tree, const Rebuild& rebuild) {
  constexpr int deepest = 3;
  for (int depth = 0; depth < deepest; ++depth) {
    Node draft = tree;
    bool has_grown = false;
    visit(draft, [&](Node& node) {
      const int64_t length = std::min<int64_t>(node.kind == Kind::axes ? 2 : 3, node.range.hi);
      if (!node.is_list() || node.length() >= length) return;
      node.children.resize(static_cast<size_t>(length));
      has_grown = true;
    });
    std::optional<Case> longer = has_grown ? rebuild(draft) : std::nullopt;
    if (!longer) break;
    tree = std::move(longer->tree);
  }
  return tree;
}

/// The first draw of each role that can be chosen otherwise, within the node at `scope`.
std::vector<Path> choices_within(const Node& tree, const Path& scope) {
  std::vector<Path> paths = paths_where(tree, [](const Node& node) {
    return node.name != very_large_mark &&
           (node.kind == Kind::choice || node.kind == Kind::flag || node.kind == Kind::option);
  });
  std::set<uint64_t> roles;
  std::erase_if(paths, [&](const Path& path) {
    return path.size() <= scope.size() || !std::equal(scope.begin(), scope.end(), path.begin()) ||
           !roles.insert(role_of(tree, path)).second;
  });
  return paths;
}

/// Each differs from `tree` in one choice, and perhaps in another that this one opens.
void add_variants(const Node& tree, const Path& scope, const Rebuild& rebuild,
                  std::vector<Node>& variants) {
  constexpr size_t most_variants = 64;
  for (const Path& path : choices_within(tree, scope)) {
    const Node& choice = *node_at(tree, path);
    for (int64_t value = 0; value <= choice.range.hi && variants.size() < most_variants; ++value) {
      if (value == choice.value) continue;
      Node draft = tree;
      set_value(*node_at(draft, path), value);
      const std::optional<Case> variant = rebuild(draft);
      if (!variant) continue;
      variants.push_back(variant->tree);
      if (scope.empty()) add_variants(variant->tree, path, rebuild, variants);
    }
  }
}

std::vector<Node> with_variants(const Node& tree, const Rebuild& rebuild) {
  std::vector<Node> all = {tree};
  add_variants(tree, {}, rebuild, all);
  return all;
}

int64_t longest_axis_allowed(const Node& tree) {
  int64_t longest = 0;
  visit(tree, [&](const Node& node) {
    if (node.kind == Kind::size) longest = std::max(longest, node.range.hi);
  });
  return longest;
}

}  // namespace

std::vector<Node> very_large_bases(const Rebuild& rebuild,
                                   const std::function<std::optional<Case>()>& sample) {
  std::optional<Case> simplest = rebuild(marked({}));
  if (!simplest) {
    const std::optional<Case> any = sample();
    if (any) simplest = rebuild(marked(any->tree));
  }
  if (!simplest) return {};
  std::vector<Node> bases = with_variants(with_longer_lists(simplest->tree, rebuild), rebuild);
  // A generator may keep its long axes behind a choice.
  const auto roomiest = std::ranges::max_element(bases, {}, longest_axis_allowed);
  if (roomiest == bases.begin()) return bases;
  return with_variants(with_longer_lists(*roomiest, rebuild), rebuild);
}

}  // namespace sf::engine
