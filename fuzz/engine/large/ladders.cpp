// Finds the ways in which a small case can grow, by lengthening one size at a time.
#include "fuzz/engine/large/ladders.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <ranges>
#include <set>

#include "fuzz/engine/edit.h"

namespace sf::engine {
namespace {

/// Each element of a list has draws of its own, and a case file must stay small.
constexpr int64_t most_drawn_elements = 4096;

/// What one size does to the case.
struct SizeEffect {
  struct Growth {
    int power = 1;
    /// The array's growth, over that of the size to that power.
    double excess = 1;
  };

  Path path;
  int64_t hi = 0;
  std::map<Path, Growth> arrays;
  std::vector<Path> indices;
};

/// "L", or "samples.shape[0]": the elements of a list are not told apart, but axes are.
std::string name_at(const Node& tree, const Path& path) {
  std::string name;
  const Node* node = &tree;
  for (const size_t index : path) {
    if (node->kind == Kind::axes) name += fmt::format("[{}]", index);
    node = &node->children[index];
    if (!node->name.empty()) name += (name.empty() ? "" : ".") + node->name;
  }
  return name.empty() ? "the size" : name;
}

/// Of each role the last, which lies furthest into whatever joins a list's elements.
std::vector<Path> last_of_each_role(const Node& tree, const NodeFilter& wanted) {
  const std::vector<Path> paths = paths_where(tree, wanted);
  std::set<uint64_t> roles;
  std::vector<Path> last;
  for (const Path& path : std::views::reverse(paths)) {
    if (roles.insert(role_of(tree, path)).second) last.push_back(path);
  }
  std::ranges::reverse(last);
  return last;
}

double elements_at(const Node& tree, const Path& path) {
  const Node* node = node_at(tree, path);
  return node != nullptr && node->fill ? static_cast<double>(element_count(node->fill->shape)) : 0;
}

size_t count_nodes(const Node& tree) {
  size_t count = 1;
  for (const Node& child : tree.children) count += count_nodes(child);
  return count;
}

std::optional<SizeEffect> effect_of(const Node& base, const Path& path, const Rebuild& rebuild) {
  const Node& size = *node_at(base, path);
  const int64_t before = std::max<int64_t>(size.value, 1);
  // The second is for sizes with wide gaps between their allowed values.
  for (const int64_t factor : {64, 1024}) {
    Node draft = base;
    node_at(draft, path)->value = std::max(factor, saturating_multiply(before, 2));
    // Lengths at their longest, so that what they pack grows too.
    visit(draft, [](Node& node) {
      edit_fill(node, [](Fill& fill) {
        if (!fill.range.is_real) fill.pattern = Pattern::max;
      });
    });
    const std::optional<Case> longer = rebuild(draft);
    const Node* grown = longer ? node_at(longer->tree, path) : nullptr;
    if (grown == nullptr || grown->value <= before) continue;

    SizeEffect effect{.path = path, .hi = size.range.hi};
    if (std::cmp_greater_equal(count_nodes(longer->tree),
                               count_nodes(base) + grown->value - before))
      effect.hi = std::min(effect.hi, most_drawn_elements);
    const double ratio = static_cast<double>(grown->value) / static_cast<double>(before);
    for (const Path& array : paths_where(base, of_kind(Kind::array))) {
      const double elements = elements_at(longer->tree, array);
      if (elements == 0) continue;
      if (node_at(longer->tree, array)->fill->range.hi > node_at(base, array)->fill->range.hi)
        effect.indices.push_back(array);
      const double growth = elements / std::max(elements_at(base, array), 1.0);
      if (growth <= 1) continue;
      const int power = std::max(1, static_cast<int>(std::log(growth) / std::log(ratio) + 0.25));
      effect.arrays[array] = {power, growth / std::pow(ratio, power)};
    }
    return effect;
  }
  return std::nullopt;
}

class LadderFinder {
 public:
  LadderFinder(Node base, const Rebuild& rebuild) : base_(std::move(base)) {
    const auto is_free = [](const Node& node) {
      return node.kind == Kind::size && node.value < node.range.hi;
    };
    for (const Path& path : last_of_each_role(base_, is_free)) {
      if (auto effect = effect_of(base_, path, rebuild)) sizes_.push_back(std::move(*effect));
    }
    // A size of no array, such as a number of classes, costs nothing, and 1 would hide much.
    for (const SizeEffect& size : sizes_) {
      int64_t& value = node_at(base_, size.path)->value;
      if (size.arrays.empty()) value = std::clamp<int64_t>(3, value, std::max(value, size.hi));
    }
  }

  std::vector<Ladder> all() && {
    for (const Path& array : last_of_each_role(base_, of_kind(Kind::array))) add_array(array);
    // An output may have all of them, as an outer product does.
    Ladder every;
    for (const SizeEffect& size : sizes_) {
      if (!size.arrays.empty() || ladders_.empty()) include(size, 1, every);
    }
    if (every.factors.size() > 1) add(std::move(every));
    for (const SizeEffect& size : sizes_) {
      Ladder axis;
      include(size, 1, axis);
      add(std::move(axis));
    }
    const auto is_long = [](const Node& node) {
      return node.kind == Kind::list && node.range.hi > (1 << dtype_limits.front());
    };
    for (const Path& list : last_of_each_role(base_, is_long)) {
      const int64_t hi = std::min(node_at(base_, list)->range.hi, most_drawn_elements);
      add({.name = fmt::format("len({})", name_at(base_, list)), .factors = {{list, 1, hi}}});
    }
    return std::move(ladders_);
  }

 private:
  void include(const SizeEffect& size, int power, Ladder& ladder) const {
    ladder.factors.push_back({size.path, power, size.hi});
    ladder.indices.insert(ladder.indices.end(), size.indices.begin(), size.indices.end());
    for (int repeat = 0; repeat < power; ++repeat)
      ladder.name += (ladder.name.empty() ? "" : "*") + name_at(base_, size.path);
  }

  void add_array(const Path& array) {
    Ladder ladder{.array = array, .scale = std::max(elements_at(base_, array), 1.0)};
    for (const SizeEffect& size : sizes_) {
      const auto found = size.arrays.find(array);
      if (found == size.arrays.end()) continue;
      const auto [power, excess] = found->second;
      include(size, power, ladder);
      ladder.scale *=
          excess / std::pow(std::max<int64_t>(node_at(base_, size.path)->value, 1), power);
    }
    if (ladder.scale >= 1.5) ladder.name = fmt::format("{:.0f}*{}", ladder.scale, ladder.name);
    if (!ladder.factors.empty()) add(std::move(ladder));
  }

  void add(Ladder ladder) {
    if (std::ranges::count(ladders_, ladder.name, &Ladder::name) > 0) return;
    ladder.base = base_;
    for (const auto style : {Ladder::Style::places, Ladder::Style::counts}) {
      ladder.style = style;
      ladders_.push_back(ladder);
    }
  }

  Node base_;
  std::vector<SizeEffect> sizes_;
  std::vector<Ladder> ladders_;
};

}  // namespace

std::vector<Ladder> ladders_from(const Node& base, const Rebuild& rebuild) {
  return LadderFinder(base, rebuild).all();
}

}  // namespace sf::engine
