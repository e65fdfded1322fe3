// The way out of a local minimum: two edits at once, one down and one up.
#include <algorithm>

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

}  // namespace sf::engine
