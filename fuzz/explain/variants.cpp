#include "fuzz/explain/variants.h"

#include <algorithm>
#include <array>

#include "fuzz/engine/edit.h"
#include "fuzz/engine/order.h"

namespace sf::explain {
namespace {

using engine::Kind;
using engine::Node;
using engine::Pattern;

/// As `Source::layout` records one.
bool is_layout(const Node& node) {
  return node.kind == Kind::group && !node.children.empty() &&
         node.children[0].kind == Kind::permutation && node.child("offset") != nullptr;
}

/// Calls `action` on each node of `to` with the node at the same place in `from`. A longer list
/// gets the last element again.
void visit_pairs(const Node& from, Node& to,
                 const std::function<void(const Node&, Node&)>& action) {
  action(from, to);
  for (size_t index = 0; index < to.children.size() && !from.children.empty(); ++index) {
    Node& child = to.children[index];
    const Node* model = to.is_list() ? &from.children[std::min(index, from.children.size() - 1)]
                                     : from.child(child.name);
    if (model != nullptr && to.kind != Kind::permutation) visit_pairs(*model, child, action);
  }
}

void shuffle_children(Node& node, engine::Random& random) {
  for (size_t count = node.children.size(); count > 1; --count)
    std::swap(node.children[count - 1], node.children[random.below(count)]);
}

/// A shuffle of a long list seldom puts its smallest or its largest element first.
void reorder(Node& list, Contents contents, engine::Random& random) {
  shuffle_children(list, random);
  if (contents != Contents::largest && contents != Contents::edges) return;
  const int64_t sign = contents == Contents::largest ? 1 : -1;
  std::ranges::stable_sort(list.children, {}, [&](const Node& element) {
    return sign * complexity(element).array_elements;
  });
}

void redraw(Node& layout, engine::Random& random) {
  const int64_t rank = layout.children[0].length();
  for (Node& part : layout.children) {
    if (part.kind == Kind::permutation) {
      if (random.percent(60)) shuffle_children(part, random);
      continue;
    }
    part.value = random.percent(35) ? 1 : 0;
    const bool is_offset = part.name == "offset";
    part.children = {{.kind = Kind::integer,
                      .name = is_offset ? "" : "axis",
                      .value = random.between(0, is_offset ? 8 : rank - 1)}};
  }
}

Pattern pattern_of(Contents contents, engine::Random& random) {
  constexpr std::array patterns = {Pattern::max,   Pattern::zeros, Pattern::edges, Pattern::sparse,
                                   Pattern::small, Pattern::ramp,  Pattern::ones};
  if (contents == Contents::largest) return Pattern::max;
  if (contents == Contents::zeros) return Pattern::zeros;
  if (contents == Contents::edges) return Pattern::edges;
  return contents == Contents::random && random.percent(60) ? random.one_of(patterns)
                                                            : Pattern::uniform;
}

engine::Fill moved_to_end(const engine::Fill& from, const Shape& shape) {
  engine::Fill fill{
      .shape = shape, .range = from.range, .pattern = from.pattern, .seed = from.seed};
  if (shape.size() != from.shape.size()) return from;
  for (const engine::Fill::Element& element : from.set) {
    Shape place = engine::coordinates_of(element.position, from.shape);
    for (size_t axis = 0; axis < shape.size(); ++axis)
      place[axis] += shape[axis] - from.shape[axis];
    if (std::ranges::all_of(place, [](int64_t index) { return index >= 0; }))
      fill.set.push_back({engine::position_of(place, shape), element.value});
  }
  return fill;
}

/// Flags, choices and options, but for those of layouts.
std::vector<engine::Path> choices_of(const Node& tree) {
  std::vector<engine::Path> paths = paths_where(tree, [](const Node& node) {
    return node.kind == Kind::flag || node.kind == Kind::choice || node.kind == Kind::option;
  });
  std::erase_if(paths, [&](const engine::Path& path) {
    return path.empty() || is_layout(*node_at(tree, {path.begin(), path.end() - 1}));
  });
  return paths;
}

bool has_references(const Node& tree) {
  return !paths_where(tree, of_kind(Kind::reference)).empty();
}

}  // namespace

bool has_contents(const Node& tree) {
  return !paths_where(tree, [](const Node& node) {
            return node.fill || node.kind == Kind::real ||
                   (node.kind == Kind::list && node.length() > 1);
          }).empty();
}

void set_contents(Node& tree, Contents contents, const Node& minimum, engine::Random& random) {
  if (contents == Contents::own) return;
  const bool may_reorder = contents > Contents::own && !has_references(tree);
  visit(tree, [&](Node& node) {
    edit_fill(node, [&](engine::Fill& fill) {
      fill = {.shape = fill.shape,
              .range = fill.range,
              .pattern = pattern_of(contents, random),
              .seed = random.between(0, engine::max_fill_seed)};
    });
    if (node.kind == Kind::real && contents > Contents::own) {
      node.real =
          engine::to_real(engine::pattern_value(Pattern::uniform, node.range, random.bits()));
    }
    if (node.kind == Kind::list && may_reorder) reorder(node, contents, random);
  });
  if (contents != Contents::of_minimum && contents != Contents::of_minimum_at_end) return;
  // The generator crops or pads an array to its shape.
  visit_pairs(minimum, tree, [&](const Node& from, Node& to) {
    if (from.fill && to.fill) {
      to.fill = contents == Contents::of_minimum
                    ? from.fill
                    : std::make_shared<engine::Fill>(moved_to_end(*from.fill, to.fill->shape));
    }
    to.real = from.real;
  });
}

bool has_odd_layout(const Node& tree) {
  return !paths_where(tree, [](const Node& node) {
            return is_layout(node) && !is_simplest(node);
          }).empty();
}

void copy_layouts(const Node& from, Node& to) {
  visit_pairs(from, to, [](const Node& model, Node& node) {
    if (is_layout(model) && is_layout(node) && !is_simplest(model)) node = model;
  });
}

void reset_layouts(Node& tree) {
  for (const engine::Path& path : paths_where(tree, is_layout)) reset(*node_at(tree, path));
}

void transpose_odd_layouts(Node& tree) {
  for (const engine::Path& path : paths_where(tree, is_layout)) {
    Node& layout = *node_at(tree, path);
    if (is_simplest(layout)) continue;
    int64_t axis = layout.children[0].length();
    for (Node& entry : layout.children[0].children) entry.value = --axis;
  }
}

void redraw_odd_layouts(Node& tree, engine::Random& random) {
  for (const engine::Path& path : paths_where(tree, is_layout)) {
    Node& layout = *node_at(tree, path);
    if (!is_simplest(layout)) redraw(layout, random);
  }
}

void redraw_one_layout(Node& tree, engine::Random& random) {
  const std::vector<engine::Path> paths = paths_where(tree, is_layout);
  if (paths.empty()) return;
  Node& layout = *node_at(tree, random.one_of(paths));
  is_simplest(layout) || random.percent(40) ? redraw(layout, random) : reset(layout);
}

std::vector<Node> other_choices(const Node& tree) {
  std::vector<Node> drafts;
  if (has_odd_layout(tree)) reset_layouts(drafts.emplace_back(tree));
  // A long list has some in each element.
  constexpr size_t most_drafts = 64;
  for (const engine::Path& path : choices_of(tree)) {
    const Node& node = *node_at(tree, path);
    for (int64_t value = node.range.lo; value <= node.range.hi && drafts.size() < most_drafts;
         ++value) {
      if (value != node.value) set_value(*node_at(drafts.emplace_back(tree), path), value);
    }
  }
  return drafts;
}

void change_one_choice(Node& tree, engine::Random& random) {
  const std::vector<engine::Path> paths = choices_of(tree);
  if (paths.empty()) return;
  Node& node = *node_at(tree, random.one_of(paths));
  if (node.range.hi > 0)
    set_value(node, (node.value + random.between(1, node.range.hi)) % (node.range.hi + 1));
}

}  // namespace sf::explain
