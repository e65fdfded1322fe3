#include "fuzz/engine/shrink/slots.h"

namespace sf::engine {

bool holds_numbers(const Node& node) {
  return node.is_count() || node.kind == Kind::real || node.kind == Kind::array;
}

std::vector<Slot> slots_of(const Search& search, const NodeFilter& wanted) {
  std::vector<Slot> slots;
  for (const Path& path : search.paths(holds_numbers)) {
    const Node& node = search.at(path);
    if (!wanted(node)) continue;
    if (node.kind == Kind::array) {
      for (const Fill::Element& element : node.fill->set) {
        slots.push_back({path, node.kind, element.position, element.value, node.fill->range});
      }
    } else {
      const Number value = node.kind == Kind::real ? Number(node.real) : Number(node.value);
      slots.push_back({path, node.kind, 0, value, node.range});
    }
  }
  return slots;
}

std::vector<Slot> open_slots(const Search& search) {
  return slots_of(search, [](const Node& node) { return !is_simplest(node); });
}

void set_slot(Node& tree, const Slot& slot, Number value) {
  Node* node = node_at(tree, slot.path);
  if (node == nullptr || node->kind != slot.kind) return;
  if (slot.kind == Kind::array) {
    edit_fill(*node, [&](Fill& fill) {
      if (slot.position < element_count(fill.shape)) fill.set.push_back({slot.position, value});
    });
  } else if (slot.kind == Kind::real) {
    node->real = to_real(value);
  } else {
    node->value = to_integer(value);
  }
}

}  // namespace sf::engine
