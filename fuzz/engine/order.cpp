#include "fuzz/engine/order.h"

namespace sf::engine {
namespace {

void add_number(Number value, std::vector<uint64_t>& draws) {
  const Simplicity rank = simplicity(value);
  draws.push_back(rank.tier);
  draws.push_back(rank.place);
}

// Overrides are sparse, but must compare as the full lists of values would: one that comes later
// leaves more leading zeros, and none at all is best.
void add_fill(const Fill& fill, std::vector<uint64_t>& draws) {
  draws.push_back(static_cast<uint64_t>(fill.pattern));
  draws.push_back(fill.seed);
  draws.push_back(fill.origin.size());
  draws.insert(draws.end(), fill.origin.begin(), fill.origin.end());
  const int64_t count = element_count(fill.shape);
  for (const Fill::Element& element : fill.set) {
    draws.push_back(count - element.position);
    add_number(element.value, draws);
  }
  draws.push_back(0);
}

void add_node(const Node& node, Complexity& total) {
  if (is_off_first(node)) ++total.choices;
  switch (node.kind) {
    case Kind::group:
      break;
    case Kind::list:
      total.list_elements += node.length();
      [[fallthrough]];
    case Kind::axes:
      total.draws.push_back(node.length());
      break;
    case Kind::real:
      add_number(node.real, total.draws);
      break;
    case Kind::permutation:
      for (const Node& entry : node.children) total.draws.push_back(entry.value);
      break;
    case Kind::array:
      total.array_elements += element_count(node.fill->shape);
      add_fill(*node.fill, total.draws);
      break;
    default:
      total.draws.push_back(simplicity(node.value).place);
  }
}

}  // namespace

bool is_off_first(const Node& node) {
  switch (node.kind) {
    case Kind::choice:
    case Kind::flag:
    case Kind::option:
      return node.value != 0;
    case Kind::permutation:
      return !is_simplest(node);
    case Kind::size:
      return node.value == 0;
    case Kind::axes:
      return node.children.empty();
    default:
      return false;
  }
}

Complexity complexity(const Node& tree) {
  Complexity total;
  visit(tree, [&](const Node& node) { add_node(node, total); });
  return total;
}

}  // namespace sf::engine
