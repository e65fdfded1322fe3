// The last resort: forgets how the case looks, and tries the small shapes from the smallest up.
#include <algorithm>
#include <deque>

#include "fuzz/engine/shrink/passes.h"

namespace sf::engine {
namespace {

/// Of each draw.
constexpr int64_t most_values = 6;
constexpr size_t most_previews = 400;
constexpr size_t most_attempts = 160;
/// Below a larger case there are too many shapes to cover.
constexpr int64_t most_elements = 64;

struct Outline {
  Node tree;
  Complexity size;
  /// Only the draws from here on are varied, so that no outline is reached twice.
  size_t first_free = 0;
};

bool is_varied(const Node& node) { return node.is_count() || node.kind == Kind::reference; }

/// The best case's lists and choices, with every count at its simplest or a little above.
std::deque<Outline> outlines_below(Search& search) {
  const Complexity limit = complexity(search.tree());
  // It grows while `base` refers into it.
  std::deque<Outline> outlines;
  size_t previews = 0;
  const auto add = [&](const Edit& edit, size_t first_free) {
    std::optional<Node> tree = ++previews > most_previews ? std::nullopt : search.preview(edit);
    if (!tree) return false;
    Complexity size = complexity(*tree);
    if (size.array_elements > limit.array_elements) return false;
    outlines.push_back({*std::move(tree), std::move(size), first_free});
    return true;
  };
  const auto reset_counts = [](Node& node) {
    if (is_varied(node) || node.kind == Kind::array) reset(node);
  };
  add([&](Node& tree) { visit(tree, reset_counts); }, 0);
  for (size_t next = 0; next < outlines.size() && previews < most_previews; ++next) {
    const Outline& base = outlines[next];
    const std::vector<Path> draws = paths_where(base.tree, is_varied);
    for (size_t draw = base.first_free; draw < draws.size(); ++draw) {
      const Node& node = *node_at(base.tree, draws[draw]);
      for (int64_t step = 1; step < most_values && node.value <= node.range.hi - step; ++step) {
        const auto raise = [&](Node& tree) {
          tree = base.tree;
          set_value_at(tree, draws[draw], node.value + step);
        };
        if (!add(raise, draw + 1)) break;
      }
    }
  }
  std::erase_if(outlines, [&](const Outline& outline) { return outline.size >= limit; });
  std::ranges::sort(outlines, {}, &Outline::size);
  return outlines;
}

}  // namespace

void try_small_shapes(Search& search) {
  const int64_t elements = complexity(search.tree()).array_elements;
  if (elements == 0 || elements > most_elements) return;
  std::vector<Pattern> patterns = {Pattern::zeros};
  if (!search.paths(has_contents).empty()) {
    using enum Pattern;
    patterns = {small, uniform, edges, small, ramp, eighths, small, edges, small, uniform, max};
  }
  const std::deque<Outline> outlines = outlines_below(search);
  size_t attempts = 0;
  int64_t seed = 0;
  for (const Pattern pattern : patterns) {
    for (const Outline& outline : outlines) {
      const bool improved = search.attempt([&](Node& tree) {
        tree = outline.tree;
        visit(tree, [&](Node& node) {
          edit_fill(node, [&](Fill& fill) { fill = {.pattern = pattern, .seed = seed++}; });
        });
      });
      if (improved || ++attempts == most_attempts) return;
    }
  }
}

}  // namespace sf::engine
