#include "fuzz/explain/probes.h"

#include <algorithm>
#include <array>
#include <numeric>

namespace sf::explain {
namespace {

using engine::Case;
using engine::Node;

std::vector<size_t> dims_of(const Rule& rule) {
  std::vector<size_t> dims;
  for (const Clause& clause : rule) {
    for (const Atom& atom : clause)
      dims.insert(dims.end(), atom.feature->dims.begin(), atom.feature->dims.end());
  }
  return dims;
}

bool holds_only_by(const Rule& rule, const Clause& clause, const Point& point) {
  return std::ranges::none_of(
      rule, [&](const Clause& other) { return &other != &clause && holds(other, point); });
}

std::vector<int64_t> values_like(const Atom& atom) {
  std::vector<int64_t> values;
  if (atom.feature->form == Form::divisibility) {
    // Only one size tells `128 % D` from `256 % D`.
    for (int64_t power = 16; power <= most_elements_tried; power *= 2) values.push_back(power);
  } else if (atom.feature->form == Form::number) {
    const int64_t value = atom.constant;
    // The last is a multiple of most small periods.
    for (const int64_t period : std::array<int64_t, 6>{value, value - 1, value + 1, 64, 256, 840})
      values.push_back(engine::saturating_add(value, period));
  }
  return values;
}

}  // namespace

std::vector<Region> regions_of(const Rule& rule) {
  std::vector<Region> regions;
  const auto add = [&](bool should_fail, Walk::Goal contains) {
    regions.push_back({std::move(contains), dims_of(rule), should_fail});
  };
  for (const Clause& clause : rule) {
    add(true, [&](const Point& point) {
      return holds(clause, point) && holds_only_by(rule, clause, point);
    });
    for (const Atom& atom : clause) {
      if (clause.size() == 1) continue;
      add(false, [&](const Point& point) {
        return meets_all_but(clause, atom, point) && !holds(rule, point);
      });
    }
  }
  if (!rule.front().empty()) add(false, [&](const Point& point) { return !holds(rule, point); });
  return regions;
}

Probes::Probes(const Trials& trials, DimSetter& setter, Executor& executor)
    : trials_(trials), setter_(setter), executor_(executor), walk_(setter, random_) {}

std::vector<Case> Probes::around_minimum() {
  const Trials::Tried& minimum = trials_.minimum();
  const int64_t limit = std::max(most_elements_tried, 4 * minimum.elements);
  std::vector<Case> items;
  const auto add = [&](std::optional<Case> item) {
    if (item) items.push_back(*std::move(item));
  };
  for (const int64_t step : {-1, 1, 2}) {
    for (const DimSetter::Dim& dim : setter_.dims()) {
      Point point = minimum.point;
      dim.set(point, engine::saturating_add(point[dim.position], step));
      if (dim.range.holds(point[dim.position]) && !trials_.must_stop())
        add(setter_.build(minimum.item.tree, minimum.point, point, limit));
    }
    if (step != -1) continue;
    for (const Node& draft : other_choices(minimum.item.tree)) {
      if (!trials_.must_stop()) add(executor_.rebuild(draft, limit));
    }
  }
  return items;
}

void Probes::update(Region& region) const {
  for (; region.covered < trials_.tried().size(); ++region.covered) {
    const Point& point = trials_.tried()[region.covered].point;
    if (!region.contains(point)) continue;
    region.members.push_back(region.covered);
    region.coverage.add(traits_of(point, trials_.evidence()));
  }
}

/// Most cases are small, unless the region has only large ones.
int64_t Probes::element_limit(const Region& region) {
  int64_t least = region.members.empty() ? trials_.minimum().elements : INT64_MAX;
  for (const size_t member : region.members)
    least = std::min(least, trials_.tried()[member].elements);
  const int64_t roll = random_.between(0, 99);
  const int64_t usual = roll < 80 ? 1 << 13 : roll < 97 ? 1 << 17 : most_elements_tried;
  return std::min(std::max(usual, 4 * least), trials_.most_elements());
}

/// Dims such as `contiguous` and `T_is_f16` follow from these.
void Probes::edit_unnamed_draws(Node& tree) {
  const int64_t way = random_.between(0, 2);
  // One plain layout more among many leaves `contiguous` as it is.
  if (way == 0) return random_.percent(20) ? reset_layouts(tree) : redraw_one_layout(tree, random_);
  if (way == 1) return change_one_choice(tree, random_);
  std::vector<engine::Path> paths = paths_where(tree, engine::is_amount);
  std::erase_if(paths, [](const engine::Path& path) { return path.size() <= 1; });
  if (paths.empty()) return;
  const int64_t another = amount_of(*node_at(tree, random_.one_of(paths)));
  Node& node = *node_at(tree, random_.one_of(paths));
  // What an earlier edit made has no bounds yet.
  if (node.range.lo < node.range.hi)
    set_amount(node, walk_.other_value(amount_of(node), another, range_of(node)));
}

std::optional<Case> Probes::propose(const Region& region) {
  const int64_t limit = element_limit(region);
  const std::deque<Trials::Tried>& tried = trials_.tried();
  const bool starts_within = !region.members.empty() && random_.percent(80);
  const Trials::Tried& parent =
      starts_within ? tried[random_.one_of(region.members)] : random_.one_of(tried);
  if (const int64_t way = random_.between(0, 99); way < 20) {
    std::optional<Case> item = way < 8 ? executor_.generate(random_.bits(), random_.between(0, 200))
                                       : executor_.mutate(parent.item.tree, random_.bits());
    if (item) setter_.observe(*item);
    return item && elements_of(*item) <= limit ? item : std::nullopt;
  }
  Point point = parent.point;
  const bool is_within = walk_.reach(point, region.contains, region.dims);
  if (is_within) {
    walk_.roam(point, region.contains, region.dims);
    if (random_.percent(20)) walk_.squeeze(point, region.contains);
    // Not every array has every size, so the product may be more than the elements.
    walk_.limit(point, region.contains, random_.percent(70) ? limit / 2 : limit * 64);
    if (random_.percent(35)) walk_.go_to_edge(point, region.contains, region.dims);
    if (const auto& conditions = trials_.evidence().conditions;
        !conditions.empty() && random_.percent(40)) {
      const Feature& condition = random_.one_of(conditions);
      const auto is_flipped = [&, before = condition.at(point)](const Point& next) {
        return condition.at(next) != before && region.contains(next);
      };
      walk_.reach(point, is_flipped, condition.dims);
    }
  }
  Node draft = parent.item.tree;
  if (!is_within) edit_unnamed_draws(draft);
  while (random_.percent(50)) edit_unnamed_draws(draft);
  return setter_.build(std::move(draft), parent.point, point, limit);
}

std::optional<Case> Probes::fresh_in(Region& region) {
  constexpr size_t most_candidates = 96;
  constexpr int most_proposals = 48;
  // To make a large case costs about as much as to run it.
  const bool is_large = trials_.minimum().elements > 1 << 15;
  int wanted = is_large ? 1 : trials_.is_frugal() ? 12 : 3;
  update(region);
  for (int count = 0; count < most_proposals && wanted > 0 && !trials_.must_stop(); ++count) {
    std::optional<Case> item = propose(region);
    std::optional<Point> point = item ? trials_.point_of(*item) : std::nullopt;
    if (!item || !point || !trials_.is_new(*point)) continue;
    if (region.contains(*point)) --wanted;
    candidates_.push_back({*std::move(item), *point, traits_of(*point, trials_.evidence())});
    if (candidates_.size() > most_candidates) candidates_.pop_front();
  }
  std::erase_if(candidates_, [&](const Candidate& one) {
    return !trials_.is_new(one.point) || elements_of(one.item) > trials_.most_elements();
  });
  const Candidate* best = nullptr;
  int64_t most_novelty = -1;
  for (const Candidate& one : candidates_) {
    if (!region.contains(one.point)) continue;
    const int64_t novelty = region.coverage.novelty_of(one.traits);
    if (novelty <= most_novelty) continue;
    most_novelty = novelty;
    best = &one;
  }
  if (best == nullptr) return std::nullopt;
  // Even if it tells nothing, or others like it would be chosen again and again.
  region.coverage.add(best->traits);
  return best->item;
}

std::optional<Case> Probes::any_in(Region& region) {
  constexpr int most_proposals = 24;
  update(region);
  for (int count = 0; count < most_proposals && !trials_.must_stop(); ++count) {
    std::optional<Case> item = propose(region);
    const std::optional<Point> point = item ? trials_.point_of(*item) : std::nullopt;
    if (point && region.contains(*point)) return item;
  }
  return std::nullopt;
}

std::vector<Case> Probes::recurrences(const Clause& clause, const Atom& atom) {
  const int64_t value = atom.constant;
  const auto dim = std::ranges::find_if(setter_.dims(), [&](const DimSetter::Dim& one) {
    return atom.feature->dims.size() == 1 && one.is_among(atom.feature->dims);
  });
  const auto parent = std::ranges::find_if(trials_.tried(), [&](const Trials::Tried& one) {
    return atom.feature->at(one.point) == value && meets_all_but(clause, atom, one.point);
  });
  if (atom.is_bound() || dim == setter_.dims().end() || parent == trials_.tried().end()) return {};
  std::vector<Case> items;
  for (const int64_t next : values_like(atom)) {
    Point point = parent->point;
    dim->set(point, next);
    if (!dim->range.holds(point[dim->position]) || !trials_.is_new(point)) continue;
    if (auto item = setter_.build(parent->item.tree, parent->point, point, most_elements_tried))
      items.push_back(*std::move(item));
  }
  return items;
}

std::optional<Case> Probes::in_gap(const Rule& rule, const Clause& clause, const Atom& bound,
                                   int64_t wall) {
  const auto [low, high] = std::minmax(wall, bound.constant);
  if (std::midpoint(low, high) == low) return std::nullopt;
  const auto depends_on_bound = [&](const Point& point) {
    return meets_all_but(clause, bound, point) && holds_only_by(rule, clause, point);
  };
  const auto is_in_gap = [&](const Point& point) {
    const int64_t value = bound.feature->at(point).value_or(low);
    return value > low && value < high && depends_on_bound(point) && trials_.is_new(point);
  };
  std::vector<const Trials::Tried*> parents;
  for (const Trials::Tried& one : trials_.tried()) {
    if (depends_on_bound(one.point)) parents.push_back(&one);
  }
  const Atom middle{bound.feature, Relation::at_most, std::midpoint(low, high)};
  const std::vector<size_t>& dims = bound.feature->dims;
  const bool can_be_set = std::ranges::any_of(
      setter_.dims(), [&](const DimSetter::Dim& dim) { return dim.is_among(dims); });
  // A product takes most of its values at just a few pairs of factors.
  constexpr int most_tries = 4000;
  int builds_left = can_be_set ? 16 : 64;
  for (int tries = 0; tries < most_tries && builds_left > 0 && !parents.empty(); ++tries) {
    const Trials::Tried& parent = *random_.one_of(parents);
    Point point = parent.point;
    if (can_be_set) {
      if (dims.size() > 1) walk_.scatter(point, dims);
      const bool side = middle.holds(point);
      walk_.go_to_edge(point, [&](const Point& next) { return middle.holds(next) == side; }, dims);
      if (!is_in_gap(point) && !walk_.step_to(point, is_in_gap, dims)) continue;
      walk_.limit(point, is_in_gap, 1 << 12);
    }
    if (trials_.must_stop()) break;
    --builds_left;
    std::optional<Case> item =
        can_be_set ? setter_.build(parent.item.tree, parent.point, point, trials_.most_elements())
                   : executor_.mutate(parent.item.tree, random_.bits());
    const std::optional<Point> built = item ? trials_.point_of(*item) : std::nullopt;
    if (built && is_in_gap(*built)) return item;
  }
  return std::nullopt;
}

}  // namespace sf::explain
