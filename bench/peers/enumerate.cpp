#include "bench/peers/enumerate.h"

#include <algorithm>
#include <stdexcept>
#include <tuple>

#include "fuzz/engine/edit.h"
#include "fuzz/engine/order.h"

namespace sf::bench {
namespace {

using namespace engine;

bool is_structure(const Node& node) { return node.kind != Kind::group && node.kind != Kind::array; }

auto counts_of(const Complexity& size) {
  return std::tuple(size.list_elements, size.choices, size.array_elements);
}

/// The tree with `value` at `path`, and no draw after it.
Node with_last_draw(Node tree, const Path& path, int64_t value) {
  Node* node = &tree;
  for (const size_t index : path) {
    const size_t length = node->children.size();
    node->children.resize(index + 1);
    if (node->is_list()) node->children.resize(length);
    node = &node->children[index];
  }
  set_value(*node, value);
  node->children.assign(node->is_list() ? static_cast<size_t>(value) : 0, Node{});
  return tree;
}

std::vector<Number> values_to_set(const Range& range) {
  constexpr int64_t most = 256;
  std::vector<Number> values;
  const auto add = [&](Number value) {
    const auto same = [&](Number other) { return identical(other, value); };
    if (!same(range.simplest()) && std::ranges::none_of(values, same)) values.push_back(value);
  };
  for (const Number value : {Number(1.0), Number(-1.0), range.lowest(), range.highest()}) {
    add(range.clamp(value));
  }
  if (!range.is_real && range.hi < saturating_add(range.lo, most)) {
    for (int64_t value = range.lo; value <= range.hi; ++value) add(value);
  }
  return values;
}

class Enumeration {
 public:
  Enumeration(const Generator& generator, const Node& limit,
              const std::function<void(const Case&)>& action)
      : generator_(generator), limit_(complexity(limit)), action_(action) {}

  void run() { vary_structure(made(Node{}).tree, 0); }

 private:
  Case made(const Node& draft) const {
    std::optional<Case> item = repair(generator_, draft);
    if (!item) throw std::invalid_argument("cannot enumerate past a discarded case");
    return *std::move(item);
  }

  void offer(const Node& draft) const {
    const Case item = made(draft);
    if (complexity(item.tree) < limit_) action_(item);
  }

  /// The draws from `first` on are at their simplest in `tree`.
  void vary_structure(const Node& tree, size_t first) const {
    vary_contents(tree);
    const std::vector<Path> draws = paths_where(tree, is_structure);
    for (size_t draw = first; draw < draws.size(); ++draw) {
      const Node& node = *node_at(tree, draws[draw]);
      if (node.kind == Kind::real || node.kind == Kind::permutation) {
        throw std::invalid_argument("cannot enumerate " + node.name);
      }
      const int64_t simplest = simplest_value(node.kind, node.range);
      for (int64_t value = node.range.lo; value <= node.range.hi; ++value) {
        if (value == simplest) continue;
        const Node next = made(with_last_draw(tree, draws[draw], value)).tree;
        if (counts_of(complexity(next)) <= counts_of(limit_)) {
          vary_structure(next, draw + 1);
        } else if (value > simplest && (node.is_list() || node.kind == Kind::size)) {
          break;
        }
      }
    }
  }

  void vary_contents(const Node& tree) const {
    constexpr int64_t most_elements = 40;
    const std::vector<Path> arrays =
        paths_where(tree, [](const Node& node) { return node.kind == Kind::array; });
    for (size_t pattern = 1; pattern < pattern_names.size() && !arrays.empty(); ++pattern) {
      Node draft = tree;
      for (size_t index = 0; index < arrays.size(); ++index) {
        edit_fill(*node_at(draft, arrays[index]), [&](Fill& fill) {
          fill.pattern = static_cast<Pattern>(pattern);
          fill.seed = static_cast<int64_t>(index);
        });
      }
      offer(draft);
    }
    set_elements(tree, arrays, {0, 0}, complexity(tree).array_elements <= most_elements ? 2 : 0);
  }

  /// Sets up to `count` more elements, from the array and the position in `from` on.
  void set_elements(const Node& tree, const std::vector<Path>& arrays,
                    std::pair<size_t, int64_t> from, int count) const {
    offer(tree);
    for (auto [array, position] = from; count > 0 && array < arrays.size(); ++array, position = 0) {
      const Fill& before = *node_at(tree, arrays[array])->fill;
      const std::vector<Number> values = values_to_set(before.range);
      for (; position < element_count(before.shape); ++position) {
        for (const Number value : values) {
          const Fill::Element element{position, value};
          Node draft = tree;
          edit_fill(*node_at(draft, arrays[array]),
                    [&](Fill& fill) { fill.set.push_back(element); });
          set_elements(draft, arrays, {array, position + 1}, count - 1);
        }
      }
    }
  }

  const Generator& generator_;
  Complexity limit_;
  const std::function<void(const Case&)>& action_;
};

}  // namespace

void for_each_case_below(const Generator& generator, const Node& limit,
                         const std::function<void(const Case&)>& action) {
  Enumeration(generator, limit, action).run();
}

}  // namespace sf::bench
