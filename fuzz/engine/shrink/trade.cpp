// The way out of a local minimum: two edits at once, one down and one up.
#include <algorithm>
#include <map>
#include <ranges>

#include "fuzz/engine/shrink/contents.h"
#include "fuzz/engine/shrink/passes.h"

namespace sf::engine {
namespace {

Edit without_element(const Path& list, int64_t index) {
  return [=](Node& tree) {
    const Node* node = node_at(tree, list);
    if (node != nullptr && index < node->length()) erase_elements(tree, list, index, 1);
  };
}

/// Those that the order counts for most come first.
Edits steps_down(const Search& search) {
  Edits edits;
  for (const Path& list : search.paths([](const Node& node) { return node.is_list(); })) {
    const Node& node = search.at(list);
    if (node.length() <= simplest_value(node.kind, node.range)) continue;
    for (int64_t index = node.length(); index-- > 0;) edits.push_back(without_element(list, index));
  }
  for (const Path& path : search.paths(is_off_first)) {
    edits.push_back(edit_at(path, reset));
    const Node& node = search.at(path);
    for (int64_t index = 1; node.kind == Kind::choice && index < node.value; ++index) {
      edits.push_back(with_value(path, index));
    }
  }
  const auto is_index_or_size = [](const Node& node) {
    return (node.kind == Kind::size || node.kind == Kind::reference) && node.value > 0 &&
           !is_simplest(node);
  };
  for (const Path& path : search.paths(is_index_or_size)) {
    edits.push_back(edit_at(path, reset));
    edits.push_back(with_value(path, search.at(path).value - 1));
  }
  return edits;
}

void add_steps_up(const Path& path, const Node& node, Edits& edits) {
  constexpr int64_t most_alternatives = 10;
  switch (node.kind) {
    case Kind::size:
    case Kind::integer:
      if (node.value < node.range.hi) edits.push_back(with_value(path, node.value + 1));
      if (node.kind == Kind::size && node.value > 1) {
        edits.push_back(with_value(path, saturating_multiply(node.value, 2)));
      }
      break;
    case Kind::choice:
    case Kind::flag:
    case Kind::option:
    case Kind::reference:
      for (int64_t other = 0; other <= std::min(node.range.hi, most_alternatives); ++other) {
        if (other != node.value) edits.push_back(with_value(path, other));
      }
      break;
    case Kind::real:
      if (is_simplest(node)) break;
      for (const double end : {node.range.real_lo, node.range.real_hi})
        edits.push_back(edit_at(path, [=](Node& real) { real.real = end; }));
      break;
    case Kind::permutation:
      edits.push_back(edit_at(path, [](Node& order) { std::ranges::reverse(order.children); }));
      break;
    default:
      break;
  }
}

Edits steps_up(const Search& search) {
  Edits edits;
  for (const Path& path : search.paths([](const Node&) { return true; })) {
    add_steps_up(path, search.at(path), edits);
  }
  return edits;
}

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

void trade(Search& search) {
  constexpr size_t most_attempts = 3000;
  const Edits downs = steps_down(search);
  const Edits ups = steps_up(search);
  size_t attempts = 0;
  // Values that were shrunk to suit one shape seldom suit another.
  for (int64_t round = 0; round < rounds_of_refills(search); ++round) {
    for (const Edit& down : downs) {
      if (search.attempt(both(refill(round), down)) || ++attempts == most_attempts) return;
    }
  }
  for (const Edit& up : ups) {
    for (const Edit& down : downs) {
      if (attempt_shape(search, both(up, down)) || ++attempts == most_attempts) return;
    }
  }
  // Two choices that are needed only by each other.
  for (size_t first = 0; first < downs.size(); ++first) {
    for (size_t second = 0; second < first; ++second) {
      if (attempt_shape(search, both(downs[first], downs[second])) || ++attempts == most_attempts)
        return;
    }
  }
}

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
