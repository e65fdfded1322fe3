// Passes over lists.
#include <algorithm>

#include "fuzz/engine/shrink/passes.h"

namespace sf::engine {
namespace {

/// Passes that try every pair stop at this many, to stay quick on a list that must be long.
constexpr int64_t most_paired = 12;

bool is_list(const Node& node) { return node.is_list(); }

bool comes_before(const Node& a, const Node& b) { return complexity(a) < complexity(b); }

/// Deletes element `index` of a list, and of the lists whose length follows from its length.
void erase_in_step(Node& tree, const Path& list, int64_t index) {
  const int64_t length = node_at(tree, list)->length();
  const auto follows = [&](const Node& node) {
    return node.is_list() && node.range.lo == length && node.range.hi == length;
  };
  std::vector<Path> lists = paths_where(tree, follows);
  if (std::ranges::find(lists, list) == lists.end()) lists.push_back(list);
  // From the last, so that no deletion moves a list that is still to come.
  std::ranges::sort(lists, std::greater());
  for (const Path& path : lists) erase_elements(tree, path, index, 1);
}

void lower_integers_above(Node& tree, int64_t index) {
  visit(tree, [&](Node& node) {
    if (node.kind == Kind::integer && node.value > index) --node.value;
  });
}

bool delete_with_dependants_at(Search& search, const Path& list, int64_t index) {
  const int64_t length = search.at(list).length();
  if (search.at(list).range.lo < length) {
    return search.attempt([&](Node& tree) { erase_in_step(tree, list, index); }) ||
           search.attempt([&](Node& tree) {
             erase_elements(tree, list, index, 1);
             lower_integers_above(tree, index);
           });
  }
  const auto is_length = [&](const Node& node) { return node.is_count() && node.value == length; };
  return std::ranges::any_of(search.paths(is_length), [&](const Path& count) {
    return count < list && search.attempt([&](Node& tree) {
      set_value_at(tree, count, length - 1);
      erase_in_step(tree, list, index);
    });
  });
}

/// Moves as many elements as fit from the end of one list to the start of the other.
void pour(Node& from, Node& into) {
  const int64_t count = std::min(from.length() - from.range.lo, into.range.hi - into.length());
  into.children.insert(into.children.begin(), from.children.end() - count, from.children.end());
  from.children.resize(static_cast<size_t>(from.length() - count));
}

/// Appends the lists of `count` elements to those of the one before them, and deletes them.
void merge(Node& tree, const Path& outer, int64_t into, int64_t count) {
  std::vector<Node>& elements = node_at(tree, outer)->children;
  for (Node& list : elements[into].children) {
    for (int64_t index = into + 1; list.kind == Kind::list && index <= into + count; ++index) {
      if (const Node* from = elements[index].child(list.name)) {
        list.children.insert(list.children.end(), from->children.begin(), from->children.end());
      }
    }
  }
  erase_elements(tree, outer, into + 1, count);
}

bool can_merge(const Node& node) {
  return node.kind == Kind::list && node.length() > std::max<int64_t>(node.range.lo, 1) &&
         std::ranges::count(node.children[0].children, Kind::list, &Node::kind) > 0;
}

}  // namespace

void delete_elements(Search& search) {
  search.for_each(is_list, [&](const Path& list) {
    const Range range = search.at(list).range;
    const int64_t simplest = simplest_value(search.at(list).kind, range);
    // A rank of 0 counts as a choice, so one axis is simpler.
    if (search.at(list).length() < simplest) search.attempt_at(list, reset);
    erase_runs([&] { return search.at(list).length(); }, simplest,
               [&](int64_t first, int64_t count) {
                 search.attempt([&](Node& tree) { erase_elements(tree, list, first, count); });
               });
  });
}

void delete_with_dependants(Search& search) {
  search.for_each(is_list, [&](const Path& list) {
    for (int64_t index = search.at(list).length(); index-- > 0;) {
      if (index < search.at(list).length()) delete_with_dependants_at(search, list, index);
    }
  });
}

void order_elements(Search& search) {
  search.for_each(is_list, [&](const Path& list) {
    const auto length = [&] { return search.at(list).length(); };
    for (int64_t a = 0; a + 1 < length(); ++a) {
      for (int64_t b = a + 1; b < length() && (b == a + 1 || length() <= most_paired); ++b) {
        // With the references to the two renumbered, and then with them left alone.
        if (search.attempt([&](Node& tree) { swap_elements(tree, list, a, b); })) continue;
        if (comes_before(search.at(list).children[b], search.at(list).children[a])) {
          search.attempt_at(list,
                            [&](Node& node) { std::swap(node.children[a], node.children[b]); });
        }
      }
    }
  });
}

void move_elements(Search& search) {
  const auto can_give = [](const Node& node) {
    return node.kind == Kind::list && node.length() > node.range.lo;
  };
  search.for_each(can_give, [&](const Path& from) {
    const uint64_t role = role_of(search.tree(), from);
    const auto same_role = [&](const Path& path) {
      return path > from && role_of(search.tree(), path) == role;
    };
    const std::vector<Path> lists = search.paths(is_list);
    const auto into = std::ranges::find_if(lists, same_role);
    if (into == lists.end()) return;
    search.attempt([&](Node& tree) { pour(*node_at(tree, from), *node_at(tree, *into)); });
  });
}

void flatten_lists(Search& search) {
  search.for_each(can_merge, [&](const Path& outer) {
    search.attempt([&](Node& tree) { merge(tree, outer, 0, search.at(outer).length() - 1); });
  });
}

void merge_elements(Search& search) {
  search.for_each(of_kind(Kind::list), [&](const Path& outer) {
    for (int64_t index = search.at(outer).length() - 1; index-- > 0;) {
      if (index + 1 >= search.at(outer).length()) continue;
      search.attempt([&](Node& tree) { merge(tree, outer, index, 1); });
    }
  });
}

}  // namespace sf::engine
