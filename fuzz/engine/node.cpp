#include "fuzz/engine/node.h"

#include <algorithm>
#include <bit>

#include "fuzz/engine/hash.h"

namespace sf::engine {
namespace {

template <class Tree>
Tree* descend(Tree& tree, const Path& path) {
  Tree* node = &tree;
  for (const size_t index : path) {
    if (index >= node->children.size()) return nullptr;
    node = &node->children[index];
  }
  return node;
}

template <class Tree>
void visit_draws(Tree& tree, const std::function<void(Tree&)>& action) {
  action(tree);
  if (tree.kind == Kind::permutation) return;
  for (Tree& child : tree.children) visit_draws(child, action);
}

void collect(const Node& node, const NodeFilter& wanted, Path& path, std::vector<Path>& found) {
  if (wanted(node)) found.push_back(path);
  if (node.kind == Kind::permutation) return;
  for (size_t index = 0; index < node.children.size(); ++index) {
    path.push_back(index);
    collect(node.children[index], wanted, path, found);
    path.pop_back();
  }
}

}  // namespace

uint64_t hash_of_fill(const Fill& fill) {
  uint64_t hash = combine(combine(static_cast<uint64_t>(fill.pattern), fill.seed), fill.crop_at);
  for (const int64_t size : fill.shape) hash = combine(hash, size);
  for (const int64_t start : fill.origin) hash = combine(hash, start);
  for (const Fill::Element& element : fill.set) {
    const Simplicity value = simplicity(element.value);
    hash = combine(combine(combine(hash, element.position), value.tier), value.place);
  }
  return hash;
}

const Node* Node::child(std::string_view wanted) const {
  const auto found = std::ranges::find(children, wanted, &Node::name);
  return found == children.end() ? nullptr : &*found;
}

std::optional<int64_t> find_dim(const Dims& dims, std::string_view name) {
  const auto found = std::ranges::find(dims, name, &Dims::value_type::first);
  return found == dims.end() ? std::nullopt : std::optional(found->second);
}

const Node* node_at(const Node& tree, const Path& path) { return descend(tree, path); }
Node* node_at(Node& tree, const Path& path) { return descend(tree, path); }

std::vector<Path> paths_where(const Node& tree, const NodeFilter& wanted) {
  std::vector<Path> found;
  Path path;
  collect(tree, wanted, path, found);
  return found;
}

void visit(const Node& tree, const std::function<void(const Node&)>& action) {
  visit_draws(tree, action);
}
void visit(Node& tree, const std::function<void(Node&)>& action) { visit_draws(tree, action); }

int64_t simplest_value(Kind kind, const Range& range) {
  return std::clamp<int64_t>(kind == Kind::size || kind == Kind::axes ? 1 : 0, range.lo, range.hi);
}

bool is_simplest(const Node& node) {
  switch (node.kind) {
    case Kind::list:
    case Kind::axes:
      if (node.length() != simplest_value(node.kind, node.range)) return false;
      [[fallthrough]];
    case Kind::group:
      return std::ranges::all_of(node.children, is_simplest);
    case Kind::real:
      return identical(node.real, node.range.simplest());
    case Kind::permutation:
      return std::ranges::is_sorted(node.children, {}, &Node::value);
    case Kind::array:
      return node.fill->is_simplest();
    default:
      return node.value == simplest_value(node.kind, node.range);
  }
}

uint64_t hash_of(const Node& tree) {
  uint64_t hash = combine(combine(static_cast<uint64_t>(tree.kind), tree.name), tree.value);
  if (tree.kind == Kind::real) hash = combine(hash, std::bit_cast<uint64_t>(tree.real));
  if (!tree.text.empty()) hash = combine(hash, tree.text);
  if (tree.fill) hash = combine(hash, hash_of_fill(*tree.fill));
  for (const Node& child : tree.children) hash = combine(hash, hash_of(child));
  return hash;
}

}  // namespace sf::engine
