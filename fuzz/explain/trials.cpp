#include "fuzz/explain/trials.h"

#include <algorithm>
#include <array>

#include "fuzz/engine/drawer.h"
#include "fuzz/engine/edit.h"
#include "fuzz/engine/expression.h"

namespace sf::explain {
namespace {

using engine::Case;
using engine::Pattern;

bool can_be_written(const std::string& name) {
  return !name.empty() && std::isdigit(static_cast<unsigned char>(name[0])) == 0 &&
         std::ranges::all_of(name, engine::is_word_letter) && name != "and" && name != "or" &&
         name != "not";
}

/// To the arrays and reals at the same places. The generator crops or pads an array to its shape.
void copy_values(const engine::Node& from, engine::Node& to) {
  if (from.fill && to.fill) to.fill = from.fill;
  to.real = from.real;
  for (size_t index = 0; index < to.children.size() && !from.children.empty(); ++index) {
    engine::Node& child = to.children[index];
    const engine::Node* model = to.is_list()
                                    ? &from.children[std::min(index, from.children.size() - 1)]
                                    : from.child(child.name);
    if (model != nullptr) copy_values(*model, child);
  }
}

}  // namespace

Trials::Trials(const Case& minimum, Lab& lab) : lab_(lab) {
  Point point;
  for (const auto& [name, value] : minimum.dims) {
    if (!can_be_written(name)) continue;
    evidence_.names.push_back(name);
    point.push_back(value);
  }
  record(minimum, point, true);
  constexpr int ordinary_fills = 6;
  for (int fill = 0; fill < ordinary_fills && elements_of(minimum.tree) > 0 && lab.time_spent() < 1;
       ++fill) {
    const std::optional<Case> ordinary = refilled(minimum, 0);
    needs_values_ |=
        ordinary && point_of(*ordinary) == point && lab.run(*ordinary) == Lab::Outcome::passes;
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
  engine::Node draft = item.tree;
  visit(draft, [&](engine::Node& node) {
    edit_fill(node, [&](engine::Fill& fill) {
      fill = {.shape = fill.shape,
              .range = fill.range,
              .pattern = pattern(),
              .seed = random_.between(0, engine::max_fill_seed)};
    });
  });
  if (attempt == 2) copy_values(failing_.front().tree, draft);
  return lab_.rebuild(draft, engine::max_case_elements);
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
  const auto holds_values = [](const engine::Node& node) {
    return node.fill || node.kind == engine::Kind::real;
  };
  if (paths_where(item.tree, holds_values).empty()) attempts = 1;
  bool has_passed = false;
  bool fails_otherwise = false;
  for (int attempt = 0; attempt < attempts; ++attempt) {
    if (lab_.time_spent() >= 1) return std::nullopt;
    const std::optional<Case> variant = refilled(item, attempts == 1 ? 1 : attempt);
    // A dim may follow from the values.
    if (!variant || point_of(*variant) != point) continue;
    const Lab::Outcome outcome = lab_.run(*variant);
    if (outcome == Lab::Outcome::fails) {
      needs_values_ |= has_passed && effort == Effort::great;
      record(*variant, *point, true);
      return true;
    }
    has_passed |= outcome == Lab::Outcome::passes;
    fails_otherwise |= outcome == Lab::Outcome::other;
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

int64_t elements_of(const engine::Node& tree) {
  int64_t elements = 0;
  visit(tree, [&](const engine::Node& node) {
    elements += node.fill ? engine::element_count(node.fill->shape) : 0;
  });
  return elements;
}

}  // namespace sf::explain
