#include "fuzz/explain/trials.h"

#include <algorithm>
#include <array>
#include <span>
#include <unordered_set>

#include "fuzz/engine/drawer.h"
#include "fuzz/engine/edit.h"
#include "fuzz/engine/expression.h"
#include "fuzz/engine/order.h"

namespace sf::explain {
namespace {

using engine::Case;
using engine::Node;
using engine::Pattern;

bool can_be_written(const std::string& name) {
  return !name.empty() && std::isdigit(static_cast<unsigned char>(name[0])) == 0 &&
         std::ranges::all_of(name, engine::is_word_letter) && name != "and" && name != "or" &&
         name != "not";
}

/// To the arrays and reals at the same places. The generator crops or pads an array to its shape.
void copy_values(const Node& from, Node& to) {
  if (from.fill && to.fill) to.fill = from.fill;
  to.real = from.real;
  for (size_t index = 0; index < to.children.size() && !from.children.empty(); ++index) {
    Node& child = to.children[index];
    const Node* model = to.is_list() ? &from.children[std::min(index, from.children.size() - 1)]
                                     : from.child(child.name);
    if (model != nullptr) copy_values(*model, child);
  }
}

}  // namespace

Trials::Trials(const Case& minimum, Executor& executor) : executor_(executor) {
  Point point;
  for (const auto& [name, value] : minimum.dims) {
    if (!can_be_written(name)) continue;
    evidence_.names.push_back(name);
    point.push_back(value);
  }
  record(minimum, point, true);
  constexpr int ordinary_fills = 6;
  for (int fill = 0; fill < ordinary_fills && complexity(minimum.tree).array_elements > 0 &&
                     executor.time_spent() < 1;
       ++fill) {
    const std::optional<Case> ordinary = refilled(minimum, 0);
    needs_values_ |= ordinary && point_of(*ordinary) == point &&
                     executor.run(*ordinary) == Executor::Outcome::passes;
  }
}

std::optional<Point> Trials::point_of(const Case& item) const {
  Point point;
  point.reserve(evidence_.names.size());
  for (const std::string& name : evidence_.names) {
    const std::optional<int64_t> value = engine::find_dim(item.dims, name);
    if (!value) return std::nullopt;
    point.push_back(*value);
  }
  return point;
}

std::optional<bool> Trials::known(const Point& point) const {
  const auto found = outcomes_.find(point);
  return found == outcomes_.end() ? std::nullopt : std::optional(found->second);
}

/// First ordinary values, then the case's own, then the minimum's, then one pattern after another.
std::optional<Case> Trials::refilled(const Case& item, int attempt) {
  if (attempt == 1) return item;
  constexpr std::array patterns = {Pattern::max,   Pattern::zeros, Pattern::edges, Pattern::sparse,
                                   Pattern::small, Pattern::ramp,  Pattern::ones};
  const auto pattern = [&] {
    if (attempt >= 3 && attempt < 6) return patterns.at(attempt - 3);
    return attempt < 3 || random_.percent(40) ? Pattern::uniform : random_.one_of(patterns);
  };
  Node draft = item.tree;
  visit(draft, [&](Node& node) {
    edit_fill(node, [&](engine::Fill& fill) {
      fill = {.shape = fill.shape,
              .range = fill.range,
              .pattern = pattern(),
              .seed = random_.between(0, engine::max_fill_seed)};
    });
  });
  if (attempt == 2) copy_values(failing_.front().tree, draft);
  return executor_.rebuild(draft, engine::max_case_elements);
}

void Trials::record(const Case& item, const Point& point, bool fails) {
  const auto [entry, is_new] = outcomes_.emplace(point, fails);
  if (!is_new && (entry->second || !fails)) return;
  if (!is_new) {
    entry->second = true;
    const auto position = std::ranges::find(evidence_.passing, point) - evidence_.passing.begin();
    evidence_.passing.erase(evidence_.passing.begin() + position);
    passing_.erase(passing_.begin() + position);
  }
  (fails ? evidence_.failing : evidence_.passing).push_back(point);
  (fails ? failing_ : passing_).push_back(item);
}

std::optional<bool> Trials::test(const Case& item, Effort effort) {
  const std::optional<Point> point = point_of(item);
  if (!point) return std::nullopt;
  int attempts = needs_values_ ? 6 : 2;
  if (effort == Effort::great) attempts = 24;
  const auto holds_values = [](const Node& node) {
    return node.fill || node.kind == engine::Kind::real;
  };
  if (paths_where(item.tree, holds_values).empty()) attempts = 1;
  bool has_passed = false;
  bool fails_otherwise = false;
  for (int attempt = 0; attempt < attempts; ++attempt) {
    if (executor_.time_spent() >= 1) return std::nullopt;
    const std::optional<Case> variant = refilled(item, attempts == 1 ? 1 : attempt);
    // A dim may follow from the values.
    if (!variant || point_of(*variant) != point) continue;
    const Executor::Outcome outcome = executor_.run(*variant);
    if (outcome == Executor::Outcome::fails) {
      needs_values_ |= has_passed && effort == Effort::great;
      record(*variant, *point, true);
      return true;
    }
    has_passed |= outcome == Executor::Outcome::passes;
    fails_otherwise |= outcome == Executor::Outcome::other;
    if (attempt == 1 && !has_passed) break;
  }
  if (!has_passed) {
    has_other_failures_ |= fails_otherwise;
    return std::nullopt;
  }
  record(item, *point, false);
  return false;
}

bool Trials::retest(const std::function<bool(const Point&)>& suspect, size_t most) {
  std::vector<Case> suspects;
  for (size_t index = 0; index < passing_.size() && suspects.size() < most; ++index) {
    if (suspect(evidence_.passing[index])) suspects.push_back(passing_[index]);
  }
  return std::ranges::count_if(
             suspects, [&](const Case& item) { return test(item, Effort::great) == true; }) > 0;
}

std::vector<Node> grown_together(const Node& tree) {
  // The sides of common images and patches. The last stands for the top of a stated range.
  constexpr auto sides = std::to_array<int64_t>(
      {2, 3, 4, 8, 16, 28, 32, 48, 64, 96, 128, 224, 256, 299, 384, 512, 1024, INT64_MAX});
  // A long list has a size in each element.
  constexpr size_t most_sizes_in_runs = 8;
  const std::vector<engine::Path> sizes = paths_where(tree, of_kind(engine::Kind::size));
  std::vector<std::span<const engine::Path>> groups;
  for (const size_t length : {2, 3}) {
    for (size_t first = 0; first + length <= std::min(sizes.size(), most_sizes_in_runs); ++first) {
      groups.push_back(std::span(sizes).subspan(first, length));
    }
  }
  groups.emplace_back(sizes);

  std::vector<Node> drafts;
  std::unordered_set<uint64_t> seen = {hash_of(tree)};
  for (const int64_t side : sides) {
    for (const std::span<const engine::Path> group : groups) {
      Node draft = tree;
      for (const engine::Path& path : group) {
        Node& size = *node_at(draft, path);
        size.value = std::clamp(side, size.range.lo, size.range.hi);
      }
      if (seen.insert(hash_of(draft)).second) drafts.push_back(std::move(draft));
    }
  }
  return drafts;
}

}  // namespace sf::explain
