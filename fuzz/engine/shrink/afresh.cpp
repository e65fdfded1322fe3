// The last resort: forgets how the case looks, and tries the small shapes from the smallest up.
#include <algorithm>
#include <deque>

#include "fuzz/engine/shrink/contents.h"
#include "fuzz/engine/shrink/passes.h"

namespace sf::engine {
namespace {

/// Of each draw.
constexpr int64_t most_values = 6;
constexpr size_t most_previews = 400;
constexpr size_t most_attempts = 128;
/// Below a larger case there are too many shapes to cover.
constexpr int64_t most_elements = 64;

struct Outline {
  Node tree;
  Complexity size;
  /// Only the draws from here on are varied, so that no outline is reached twice.
  size_t first_free = 0;
};

/// Not the settings of an option, which would multiply the outlines, and have a pass of their own.
std::vector<Path> varied_draws(const Node& tree) {
  std::vector<Path> draws = paths_where(
      tree, [](const Node& node) { return node.is_count() || node.kind == Kind::reference; });
  std::erase_if(draws, [&](const Path& path) {
    return node_at(tree, path)->kind == Kind::integer &&
           node_at(tree, {path.begin(), path.end() - 1})->kind == Kind::option;
  });
  return draws;
}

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
  const auto reset_counts = [](Node& tree) {
    for (const Path& path : varied_draws(tree)) reset(*node_at(tree, path));
    for (const Path& path : paths_where(tree, has_contents)) reset(*node_at(tree, path));
  };
  add(reset_counts, 0);
  for (size_t next = 0; next < outlines.size() && previews < most_previews; ++next) {
    const Outline& base = outlines[next];
    const std::vector<Path> draws = varied_draws(base.tree);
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
  if (elements == 0 || elements > most_elements || !search.may_start_afresh()) return;
  const Contents contents = contents_of(search);
  // The more draws there are, the more forms a fault can take.
  const size_t draws = varied_draws(search.tree()).size();
  const size_t allowed = contents == Contents::intricate
                             ? most_attempts
                             : std::clamp<size_t>(draws * draws * draws, 4, most_attempts);
  const int64_t rounds = contents == Contents::intricate ? 12 : rounds_of_refills(search);
  const std::deque<Outline> outlines = outlines_below(search);
  const bool needs_zeros =
      contents == Contents::none && !outlines.empty() && !fails_with_fresh_values(search);
  size_t attempts = 0;
  for (int64_t round = 0; round < rounds; ++round) {
    for (const Outline& outline : outlines) {
      const bool improved = search.attempt([&](Node& tree) {
        tree = outline.tree;
        if (!needs_zeros) refill(round)(tree);
      });
      if (improved || ++attempts >= allowed) return;
    }
  }
}

}  // namespace sf::engine
