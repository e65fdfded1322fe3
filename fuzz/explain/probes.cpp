#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numeric>
#include <set>

#include "fuzz/engine/edit.h"
#include "fuzz/engine/order.h"
#include "fuzz/explain/trials.h"

namespace sf::explain {
namespace {

using engine::Case;
using engine::Node;
using engine::saturating_add;
using engine::saturating_multiply;

/// Each element costs a draw of its own.
constexpr int64_t longest_list = 300;

int64_t amount_of(const Node& node) { return node.is_list() ? node.length() : node.value; }

bool is_amount(const Node& node) { return node.is_count() || node.is_list(); }

engine::Range range_of(const Node& node) {
  engine::Range range = node.range;
  if (node.is_list()) range.hi = std::min(range.hi, std::max(longest_list, 2 * node.length()));
  return range;
}

/// A list grows by copies of its last element, which keeps more of its features than new ones do.
void set_amount(Node& node, int64_t amount) {
  if (!node.is_list()) {
    node.value = amount;
    return;
  }
  const Node last = node.children.empty() ? Node{} : node.children.back();
  node.children.resize(static_cast<size_t>(amount), last);
}

std::set<int64_t> edge_values(const Node& node) {
  const engine::Range range = range_of(node);
  std::set<int64_t> values = {range.lo, range.hi};
  const auto add_around = [&](int64_t centre, int64_t reach) {
    for (int64_t step = -reach; step <= reach; ++step) values.insert(saturating_add(centre, step));
  };
  add_around(amount_of(node), 3);
  add_around(node.is_list() ? 8 : 32, node.is_list() ? 10 : 40);
  for (int64_t power = 16; power <= 1 << 16; power *= 2) {
    add_around(power, 1);
    values.insert({power * 3 / 2, (power * 3 / 2) + 1, -power});
  }
  values.insert({100, 101, 1000, 1001});
  std::erase_if(values, [&](int64_t value) { return !range.holds(value); });
  return values;
}

/// Moves one dim, by bisection, to where a bound's feature has just passed `aim` on its way out.
void aim_at(int64_t aim, const Atom& bound, Point& point, size_t dim, const engine::Range& range) {
  const Atom moved{bound.feature, bound.relation, aim};
  const auto holds_at = [&](int64_t value) {
    point[dim] = value;
    return moved.holds(point);
  };
  const int64_t before = point[dim];
  const bool holds_at_lowest = holds_at(range.lo);
  if (holds_at_lowest == holds_at(range.hi)) {
    point[dim] = before;
    return;
  }
  int64_t inside = holds_at_lowest ? range.lo : range.hi;
  int64_t outside = holds_at_lowest ? range.hi : range.lo;
  for (int64_t middle = std::midpoint(inside, outside); middle != inside;
       middle = std::midpoint(inside, outside)) {
    (holds_at(middle) ? inside : outside) = middle;
  }
  point[dim] = outside;
}

}  // namespace

Probes::Probes(const Trials& trials, Executor& executor)
    : trials_(trials),
      executor_(executor),
      usual_elements_(
          std::max<int64_t>(2048, 4 * complexity(trials.failing().front().tree).array_elements)),
      most_elements_(std::max<int64_t>(1 << 17, 2 * usual_elements_)) {}

std::optional<Case> Probes::build(const Node& draft) const {
  return executor_.rebuild(draft, most_elements_);
}

std::vector<std::pair<size_t, size_t>> Probes::settable_dims(const Node& tree) const {
  const std::vector<std::string>& names = trials_.evidence().names;
  std::vector<std::pair<size_t, size_t>> found;
  for (size_t child = 0; child < tree.children.size(); ++child) {
    const auto name = std::ranges::find(names, tree.children[child].name);
    if (name != names.end() && is_amount(tree.children[child]))
      found.emplace_back(name - names.begin(), child);
  }
  return found;
}

std::vector<Node> Probes::scan(const Case& base) const {
  std::vector<std::tuple<double, size_t, int64_t>> changes;
  for (const auto& [dim, child] : settable_dims(base.tree)) {
    const Node& node = base.tree.children[child];
    for (const int64_t value : edge_values(node)) {
      changes.emplace_back(
          std::abs(static_cast<double>(value) - static_cast<double>(amount_of(node))), child,
          value);
    }
  }
  std::ranges::sort(changes);
  std::vector<Node> drafts;
  for (const auto& [distance, child, value] : changes)
    set_amount(drafts.emplace_back(base.tree).children[child], value);
  return drafts;
}

int64_t Probes::other_value(int64_t value, int64_t another, const engine::Range& range) {
  const int64_t power = int64_t{1} << random_.between(1, 12);
  const int64_t sign = random_.percent(50) ? 1 : -1;
  const std::array<int64_t, 12> values = {
      saturating_add(value, sign),
      saturating_add(value, random_.between(-8, 8)),
      saturating_add(value, sign * (int64_t{1} << random_.between(1, 8))),
      saturating_multiply(value, random_.between(2, 4)),
      value / 2,
      saturating_add(another, random_.between(-1, 1)),
      saturating_multiply(another, random_.between(1, 4)),
      power + random_.between(-1, 1),
      saturating_add(range.lo, random_.between(0, power)),
      random_.between(0, 4),
      random_.between(0, 40),
      random_.between(range.lo, range.hi)};
  const int64_t chosen = random_.one_of(values);
  return range.holds(chosen)
             ? chosen
             : random_.between(range.lo, std::min(range.hi, saturating_add(range.lo, 64)));
}

void Probes::edit(Node& tree) {
  std::vector<engine::Path> paths = paths_where(tree, is_amount);
  // A long list has most of the draws, and the draws at the top have most of the meaning.
  if (random_.percent(65) && !settable_dims(tree).empty()) {
    std::erase_if(paths, [](const engine::Path& path) { return path.size() > 1; });
  }
  if (paths.empty()) return;
  Node& node = *node_at(tree, random_.one_of(paths));
  Node& other = *node_at(tree, random_.one_of(paths));
  const int64_t before = amount_of(node);
  const int64_t after = other_value(before, amount_of(other), range_of(node));
  // Related dims stay related only if they move together.
  if (&other != &node && other.is_count() && random_.percent(30)) {
    const bool keeps_ratio = before != 0 && random_.percent(50);
    other.value =
        keeps_ratio
            ? saturating_multiply(other.value, after) / std::max<int64_t>(before, 1)
            : saturating_add(other.value, saturating_add(after, saturating_multiply(before, -1)));
  }
  set_amount(node, after);
}

std::optional<Case> Probes::any() {
  const int64_t way = random_.between(0, 99);
  if (way < 15) return executor_.generate(random_.bits(), random_.between(0, 200));
  const bool starts_passing = random_.percent(20) && !trials_.passing().empty();
  const Case& parent = random_.one_of(starts_passing ? trials_.passing() : trials_.failing());
  if (way < 35) return executor_.mutate(parent.tree, random_.bits());
  Node draft = parent.tree;
  do {
    edit(draft);
  } while (random_.percent(45));
  // Or no case that passes could be made, where only large ones do.
  const int64_t usual =
      starts_passing
          ? std::max(usual_elements_, 4 * complexity(trials_.passing().front().tree).array_elements)
          : usual_elements_;
  return executor_.rebuild(draft, random_.percent(6) ? most_elements_ : usual);
}

/// Searches among points, which costs no call.
std::optional<Node> Probes::near_miss(const Rule& rule, const Clause& clause, const Atom& atom,
                                      int64_t aim) {
  constexpr int tries = 1500;
  const Evidence& evidence = trials_.evidence();
  std::optional<Node> best;
  std::pair least(HUGE_VAL, HUGE_VAL);
  for (int attempt = 0; attempt < tries; ++attempt) {
    const size_t parent = random_.below(evidence.failing.size());
    const Node& tree = trials_.failing()[parent].tree;
    const auto settable = settable_dims(tree);
    if (settable.empty()) return std::nullopt;
    Point point = evidence.failing[parent];
    do {
      const auto [dim, child] = random_.one_of(settable);
      point[dim] = other_value(point[dim], point[random_.one_of(settable).first],
                               range_of(tree.children[child]));
    } while (random_.percent(50));
    if (const auto [dim, child] = random_.one_of(settable);
        atom.is_bound() && random_.percent(70)) {
      // A product takes most of its values at just a few pairs of factors.
      for (const auto& [other, place] : settable) {
        const engine::Range range = range_of(tree.children[place]);
        if (std::ranges::count(atom.feature.dims, other) > 0 && random_.percent(60)) {
          point[other] =
              random_.between(range.lo, std::min(range.hi, saturating_add(range.lo, 512)));
        }
      }
      aim_at(aim, atom, point, dim, range_of(tree.children[child]));
    }
    if (holds(rule, point) || !meets_all_but(clause, atom, point) || trials_.known(point)) continue;
    double volume = 0;
    for (const auto& [dim, child] : settable)
      volume += std::log1p(std::abs(static_cast<double>(point[dim])));
    const std::pair distance(
        std::abs(static_cast<double>(atom.feature.at(point)) - static_cast<double>(aim)), volume);
    if (distance >= least) continue;
    least = distance;
    best = tree;
    for (const auto& [dim, child] : settable) set_amount(best->children[child], point[dim]);
  }
  return best;
}

std::vector<Node> Probes::near_misses(const Rule& rule) {
  constexpr int each = 4;
  std::vector<Node> drafts;
  for (const Clause& clause : rule) {
    for (const Atom& atom : clause) {
      if (atom.feature.form == Form::flag) continue;
      // The true bound lies in the gap, and each round narrows that fourfold.
      const int64_t wall = nearest_passing_value(trials_.evidence(), clause, atom);
      for (int count = 0; count < each; ++count) {
        const int64_t aim = atom.constant + ((wall / each - atom.constant / each) * count);
        if (auto draft = near_miss(rule, clause, atom, aim)) drafts.push_back(*std::move(draft));
      }
    }
  }
  return drafts;
}

}  // namespace sf::explain
