#include "fuzz/engine/edit.h"

#include <algorithm>
#include <optional>

#include "fuzz/engine/hash.h"

namespace sf::engine {
namespace {

/// References can reach a list from anywhere in the list element that holds it, or in the case.
Node& scope_of(Node& tree, const Path& list) {
  Node* scope = &tree;
  Node* node = &tree;
  for (size_t depth = 0; depth + 1 < list.size(); ++depth) {
    const bool enters_element = node->is_list();
    node = &node->children[list[depth]];
    if (enters_element) scope = node;
  }
  return *scope;
}

void renumber(Node& tree, const Path& list, const std::function<int64_t(int64_t)>& new_index) {
  const std::string name = node_at(tree, list)->name;
  visit(scope_of(tree, list), [&](Node& node) {
    if (node.kind == Kind::reference && node.text == name && node.value >= 0) {
      node.value = new_index(node.value);
    }
  });
}

std::optional<int64_t> first_reference(const Node& element, const std::string& list) {
  std::optional<int64_t> target;
  visit(element, [&](const Node& node) {
    if (!target && node.kind == Kind::reference && node.text == list) target = node.value;
  });
  return target;
}

}  // namespace

void set_value(Node& node, int64_t value) {
  node.value = value;
  if (node.kind == Kind::choice) node.text.clear();
}

void set_amount(Node& node, int64_t amount) {
  if (!node.is_list()) {
    node.value = amount;
    return;
  }
  const Node last = node.children.empty() ? Node{} : node.children.back();
  node.children.resize(static_cast<size_t>(amount), last);
}

void reset(Node& node) {
  switch (node.kind) {
    case Kind::list:
    case Kind::axes:
      node.children.assign(static_cast<size_t>(simplest_value(node.kind, node.range)), Node{});
      break;
    case Kind::real:
      node.real = to_real(node.range.simplest());
      break;
    case Kind::array:
      node.fill = std::make_shared<Fill>();
      break;
    default:
      set_value(node, simplest_value(node.kind, node.range));
      node.children.clear();
  }
}

void edit_fill(Node& node, const std::function<void(Fill&)>& change) {
  if (!node.fill) return;
  auto copy = std::make_shared<Fill>(*node.fill);
  change(*copy);
  node.fill = std::move(copy);
}

void crop_arrays_at(Node& tree, int64_t index) {
  visit(tree, [&](Node& node) {
    if (node.fill && node.fill->crop_at != index && !node.fill->is_simplest()) {
      edit_fill(node, [&](Fill& fill) { fill.crop_at = index; });
    }
  });
}

void erase_elements(Node& tree, const Path& list, int64_t first, int64_t count) {
  Node& node = *node_at(tree, list);
  std::vector<int64_t> heirs;
  for (int64_t erased = first; erased < first + count; ++erased) {
    int64_t heir = first_reference(node.children[erased], node.name).value_or(first - 1);
    if (heir >= first) heir = heir < erased ? heirs[heir - first] : first - 1;
    heirs.push_back(std::max<int64_t>(heir, 0));
  }
  node.children.erase(node.children.begin() + first, node.children.begin() + first + count);
  renumber(tree, list, [&](int64_t index) {
    if (index < first) return index;
    return index < first + count ? heirs[index - first] : index - count;
  });
}

void insert_element(Node& tree, const Path& list, int64_t position, Node element) {
  renumber(tree, list, [&](int64_t index) { return index < position ? index : index + 1; });
  std::vector<Node>& elements = node_at(tree, list)->children;
  elements.insert(elements.begin() + position, std::move(element));
}

void swap_elements(Node& tree, const Path& list, int64_t a, int64_t b) {
  std::vector<Node>& elements = node_at(tree, list)->children;
  std::swap(elements[a], elements[b]);
  renumber(tree, list, [&](int64_t index) {
    if (index == a) return b;
    return index == b ? a : index;
  });
}

uint64_t role_of(const Node& tree, const Path& path) {
  uint64_t role = 0;
  const Node* node = &tree;
  for (const size_t index : path) {
    if (node->kind == Kind::axes) role = combine(role, index);
    node = &node->children[index];
    role = combine(role, node->name);
  }
  return combine(role, static_cast<uint64_t>(node->kind));
}

}  // namespace sf::engine
