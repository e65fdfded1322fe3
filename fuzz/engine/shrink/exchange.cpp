// Undoes one choice while it makes another, so that a fault of layout has one minimum.
#include <algorithm>
#include <map>

#include "fuzz/engine/shrink/contents.h"
#include "fuzz/engine/shrink/passes.h"

namespace sf::engine {
namespace {

bool is_switchable(const Node& node) {
  return node.kind == Kind::option || node.kind == Kind::permutation || node.kind == Kind::flag ||
         node.kind == Kind::choice;
}

/// The node with each of its first few other values, or orders.
std::vector<Node> versions_of(Search& search, const Path& path) {
  constexpr size_t most = 6;
  Node node = search.at(path);
  std::vector<Node> versions;
  if (node.kind == Kind::permutation) {
    std::ranges::sort(node.children, {}, &Node::value);
    while (versions.size() < most &&
           std::ranges::next_permutation(node.children, {}, &Node::value).found) {
      versions.push_back(node);
    }
    return versions;
  }
  for (int64_t value = 1; value <= node.range.hi && versions.size() < most; ++value) {
    set_value(node, value);
    node.children.clear();
    versions.push_back(node);
  }
  if (node.kind != Kind::option) return versions;
  // A first draw with few values says what the option applies to, such as which axis.
  const auto opened = search.preview([&](Node& tree) { *node_at(tree, path) = node; });
  const Node* option = opened ? node_at(*opened, path) : nullptr;
  if (option == nullptr || option->children.empty()) return versions;
  const Node& first = option->children[0];
  if (!first.is_count() || first.range.hi > saturating_add(first.range.lo, most)) return versions;
  for (node = *option; node.children[0].value < first.range.hi;) {
    ++node.children[0].value;
    versions.push_back(node);
  }
  return versions;
}

/// Another choice may need fewer elements, or need them along another axis.
Edits changes_of_shape(const Search& search) {
  Edits edits = {[](Node&) {}};
  const std::vector<Path> sizes = search.paths(of_kind(Kind::size));
  for (const Path& path : sizes) {
    const int64_t size = search.at(path).value;
    const int64_t simplest = simplest_value(Kind::size, search.at(path).range);
    if (size == simplest) continue;
    edits.emplace_back([=](Node& tree) { set_value_at(tree, path, simplest); });
    for (const Path& later : sizes) {
      const int64_t other = search.at(later).value;
      if (later <= path || other >= size) continue;
      edits.emplace_back([=](Node& tree) {
        set_value_at(tree, path, other);
        set_value_at(tree, later, size);
      });
    }
  }
  return edits;
}

/// Each resets a choice, and makes one in the same group.
Edits exchanges(Search& search) {
  Edits edits;
  const std::vector<Path> choices = search.paths(is_switchable);
  for (const Path& from : choices) {
    if (!is_off_first(search.at(from))) continue;
    for (const Path& to : choices) {
      const bool is_sibling = std::equal(from.begin(), from.end() - 1, to.begin(), to.end() - 1);
      if (!is_sibling || (to != from && is_off_first(search.at(to)))) continue;
      for (const Node& version : versions_of(search, to)) {
        edits.emplace_back([=](Node& tree) {
          reset(*node_at(tree, from));
          *node_at(tree, to) = version;
        });
      }
    }
  }
  return edits;
}

/// Each gives one value to all the settings of one name, such as the axes of several layouts.
Edits changes_of_settings(const Search& search) {
  constexpr int64_t most_values = 6;
  std::map<std::string, std::vector<Path>> by_name;
  for (const Path& path : search.paths(of_kind(Kind::integer))) {
    const Node& node = search.at(path);
    if (search.at({path.begin(), path.end() - 1}).kind == Kind::option &&
        node.range.hi < saturating_add(node.range.lo, most_values)) {
      by_name[node.name].push_back(path);
    }
  }
  Edits edits;
  for (const auto& [name, paths] : by_name) {
    const Range& range = search.at(paths[0]).range;
    for (int64_t step = 0; paths.size() > 1 && step <= range.hi - range.lo; ++step) {
      edits.emplace_back([paths, value = range.lo + step](Node& tree) {
        for (const Path& path : paths) set_value_at(tree, path, value);
      });
    }
  }
  return edits;
}

}  // namespace

void exchange_choices(Search& search) {
  constexpr size_t most_previews = 400;
  Edits all = exchanges(search);
  std::ranges::move(changes_of_settings(search), std::back_inserter(all));
  const Complexity limit = complexity(search.tree());
  // From the smallest up, so that the first to fail needs no other after it.
  std::multimap<Complexity, Edit> smaller;
  size_t previews = 0;
  for (const Edit& reshape : changes_of_shape(search)) {
    for (auto exchange = all.begin(); exchange != all.end() && previews++ < most_previews;
         ++exchange) {
      const Edit edit = both(reshape, *exchange);
      const std::optional<Node> tree = search.preview(edit);
      if (tree && complexity(*tree) < limit) smaller.emplace(complexity(*tree), edit);
    }
  }
  for (const auto& [unused, edit] : smaller) {
    if (attempt_shape(search, edit)) return;
  }
}

}  // namespace sf::engine
