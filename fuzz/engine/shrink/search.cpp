#include "fuzz/engine/shrink/search.h"

#include <algorithm>

namespace sf::engine {

const Node& Search::at(const Path& path) const {
  static const Node missing;
  const Node* node = node_at(tree(), path);
  return node != nullptr ? *node : missing;
}

bool Search::attempt(const Edit& edit) {
  if (oracle_.should_stop()) throw Stopped{};
  Node draft = tree();
  edit(draft);
  const uint64_t draft_hash = hash_of(draft);
  if (!state_.tried.insert(draft_hash).second) return false;

  std::optional<Case> candidate = oracle_.rebuild(draft, state_.max_elements);
  if (!candidate) return false;
  const uint64_t hash = hash_of(candidate->tree);
  if (hash != draft_hash && !state_.tried.insert(hash).second) return false;
  Complexity size = complexity(candidate->tree);
  if (size >= state_.best_complexity || !oracle_.fails(*candidate)) return false;

  state_.best = std::move(*candidate);
  state_.best_complexity = std::move(size);
  state_.improved_this_round = true;
  ++improvements_;
  return true;
}

bool Search::attempt_both(const Edit& first, const Edit& second) {
  return attempt([&](Node& draft) {
    first(draft);
    second(draft);
  });
}

bool Search::attempt_at(const Path& path, const Edit& edit) {
  return node_at(tree(), path) != nullptr &&
         attempt([&](Node& draft) { edit(*node_at(draft, path)); });
}

bool Search::attempt_value(const Path& path, int64_t value) {
  return attempt_at(path, [&](Node& node) { set_value(node, value); });
}

std::optional<Node> Search::preview(const Edit& edit) {
  if (oracle_.should_stop()) throw Stopped{};
  Node draft = tree();
  edit(draft);
  std::optional<Case> made = oracle_.rebuild(draft, state_.max_elements);
  return made ? std::optional(std::move(made->tree)) : std::nullopt;
}

void Search::for_each(const NodeFilter& wanted, const std::function<void(const Path&)>& action) {
  std::vector<Path> found = paths(wanted);
  for (size_t next = 0; next < found.size();) {
    const Path path = found[next++];
    const int64_t before = improvements_;
    action(path);
    if (improvements_ == before) continue;
    found = paths(wanted);
    next = static_cast<size_t>(std::ranges::upper_bound(found, path) - found.begin());
  }
}

void set_value_at(Node& tree, const Path& path, int64_t value) {
  if (Node* node = node_at(tree, path)) set_value(*node, value);
}

Edit edit_at(const Path& path, const Edit& edit) {
  return [=](Node& tree) {
    if (Node* node = node_at(tree, path)) edit(*node);
  };
}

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
