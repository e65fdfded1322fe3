#include "fuzz/explain/nearest.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>

namespace sf::explain {
namespace {

using engine::Case;
using Dim = DimSetter::Dim;

/// Of two as near, the one that changes fewer dims wins, and then the smaller.
struct Distance {
  double steps = 0;
  int changed = 0;
  int raised = 0;

  auto operator<=>(const Distance&) const = default;
};

/// Drafts with another choice, or with one amount at its least or moved by 1.
std::vector<engine::Node> neighbours_of(const engine::Node& tree) {
  constexpr size_t most_drafts = 160;
  std::vector<engine::Node> drafts = other_choices(tree);
  for (const engine::Path& path : paths_where(tree, engine::is_amount)) {
    const engine::Node& node = *node_at(tree, path);
    const int64_t amount = amount_of(node);
    for (const int64_t value : std::set{node.range.lo, engine::saturating_add(amount, -1),
                                        engine::saturating_add(amount, 1)}) {
      if (value != amount && node.range.holds(value) && drafts.size() < most_drafts)
        set_amount(*node_at(drafts.emplace_back(tree), path), value);
    }
  }
  return drafts;
}

/// It changes nothing but dims of the minimum, where it can, so that they are why the case passes.
class NearestSearch {
 public:
  NearestSearch(Trials& trials, DimSetter& setter, const std::optional<Rule>& rule)
      : trials_(trials),
        setter_(setter),
        rule_(rule),
        minimum_(trials.minimum()),
        counted_(distinct_dims(trials.evidence())) {}

  std::optional<Case> run(Executor& executor) && {
    start_from_known_passes();
    if (!best_) return std::nullopt;
    descend();
    // No draw sets a dim that a generator only notes.
    offer_neighbours(minimum_.item.tree, executor);
    while (best_ && offer_neighbours(engine::Node(best_->tree), executor)) descend();
    std::vector<const Dim*> dims;
    for (const Dim& dim : setter_.dims()) {
      if (matters(dim)) dims.push_back(&dim);
    }
    Point point = minimum_.point;
    for (int64_t steps = 1; static_cast<double>(steps) <= distance_.steps && may_go_on(); ++steps)
      try_all_at(steps, dims, point);
    return std::move(best_);
  }

 private:
  bool may_go_on() const { return points_left_ > 0 && builds_left_ > 0 && !trials_.must_stop(); }

  bool matters(const Dim& dim) const {
    if (!rule_) return true;
    const auto uses_it = [&](const Atom& atom) { return dim.is_among(atom.feature->dims); };
    return std::ranges::any_of(
        *rule_, [&](const Clause& clause) { return std::ranges::any_of(clause, uses_it); });
  }

  Distance distance_of(const Point& point) const {
    Distance distance;
    for (const size_t dim : counted_) {
      const double step =
          static_cast<double>(point[dim]) - static_cast<double>(minimum_.point[dim]);
      distance.steps += std::abs(step);
      distance.changed += step != 0 ? 1 : 0;
      distance.raised += step > 0 ? 1 : 0;
    }
    return distance;
  }

  bool is_worth_a_try(const Point& point) const {
    return (!best_ || distance_of(point) < distance_) && !(rule_ && holds(*rule_, point)) &&
           (trials_.is_new(point) || trials_.known(point) == false);
  }

  /// Whether it is the new best.
  bool offer(const std::optional<Case>& item) {
    const std::optional<Point> point = item ? trials_.point_of(*item) : std::nullopt;
    if (!item || !point || !is_worth_a_try(*point)) return false;
    if (trials_.is_new(*point) && (--calls_left_ < 0 || trials_.test(*item) != false)) return false;
    best_ = item;
    point_ = *point;
    distance_ = distance_of(*point);
    return true;
  }

  std::optional<Case> minimum_at(const Point& point) {
    --builds_left_;
    return setter_.build(minimum_.item.tree, minimum_.point, point, trials_.most_elements());
  }

  void start_from_known_passes() {
    const Trials::Tried* nearest = nullptr;
    for (const Trials::Tried& one : trials_.tried()) {
      if (!one.fails &&
          (nearest == nullptr || distance_of(one.point) < distance_of(nearest->point)))
        nearest = &one;
    }
    if (nearest != nullptr && !offer(minimum_at(nearest->point))) offer(nearest->item);
  }

  bool offer_neighbours(const engine::Node& tree, Executor& executor) {
    bool has_moved = false;
    for (const engine::Node& draft : neighbours_of(tree)) {
      if (!trials_.must_stop())
        has_moved |= offer(executor.rebuild(draft, trials_.most_elements()));
    }
    return has_moved;
  }

  /// Moves each dim back towards the minimum's, by bisection.
  void descend() {
    for (bool has_moved = true; std::exchange(has_moved, false);) {
      for (const Dim& dim : setter_.dims()) {
        int64_t failing = minimum_.point[dim.position];
        for (int64_t value = failing; value != point_[dim.position] && may_go_on();) {
          Point next = point_;
          dim.set(next, value);
          const bool is_nearer =
              best_ && is_worth_a_try(next) &&
              offer(setter_.build(best_->tree, Point(point_), next, trials_.most_elements()));
          has_moved |= is_nearer;
          if (!is_nearer) failing = value;
          value = std::midpoint(point_[dim.position], failing);
        }
      }
    }
  }

  /// Every way to spread `steps` over `dims`.
  void try_all_at(int64_t steps, std::span<const Dim* const> dims, Point& point) {
    if (steps == 0 || dims.empty()) {
      --points_left_;
      if (steps == 0 && is_worth_a_try(point)) offer(minimum_at(point));
      return;
    }
    const Dim& dim = *dims.front();
    const int64_t start = point[dim.position];
    const int64_t stride = dims.size() == 1 ? 2 * steps : 1;
    for (int64_t step = -steps; step <= steps && may_go_on(); step += stride) {
      dim.set(point, engine::saturating_add(start, step));
      --points_left_;
      if (dim.range.holds(point[dim.position]))
        try_all_at(steps - std::abs(step), dims.subspan(1), point);
    }
    dim.set(point, start);
  }

  Trials& trials_;
  DimSetter& setter_;
  const std::optional<Rule>& rule_;
  const Trials::Tried& minimum_;
  std::vector<size_t> counted_;
  std::optional<Case> best_;
  Point point_;
  Distance distance_;
  int64_t points_left_ = 100'000;
  int builds_left_ = 200;
  int calls_left_ = 64;
};

}  // namespace

std::optional<Case> nearest_pass(Trials& trials, DimSetter& setter, Executor& executor,
                                 const std::optional<Rule>& rule) {
  constexpr int most_tries = 8;
  for (int tries = 0; tries < most_tries; ++tries) {
    std::optional<Case> nearest = NearestSearch(trials, setter, rule).run(executor);
    // It may have passed for its values, and not for its dims.
    if (!nearest || trials.still_passes(*nearest)) return nearest;
    if (rule) break;
  }
  return std::nullopt;
}

std::vector<engine::Node> controls_of(const Trials& trials, const std::optional<Case>& nearest) {
  const Trials::Tried* fullest = nullptr;
  const auto rank = [](const Trials::Tried& one) {
    return std::pair(std::ranges::count_if(one.point, [](int64_t size) { return size > 1; }),
                     -one.elements);
  };
  for (const Trials::Tried& one : trials.tried()) {
    if (!one.fails && (fullest == nullptr || rank(one) > rank(*fullest))) fullest = &one;
  }
  std::vector<engine::Node> drafts;
  engine::Random random(0);
  const engine::Node& minimum = trials.minimum().item.tree;
  for (const Contents contents : {Contents::of_minimum, Contents::ordinary, Contents::zeros}) {
    if (nearest) set_contents(drafts.emplace_back(nearest->tree), contents, minimum, random);
    if (fullest != nullptr)
      set_contents(drafts.emplace_back(fullest->item.tree), contents, minimum, random);
  }
  if (const std::optional<Case>& passing = trials.passing_minimum()) {
    drafts.push_back(passing->tree);
    set_contents(drafts.emplace_back(minimum), Contents::zeros, minimum, random);
  }
  return drafts;
}

std::string differences_of(const Point& point, const Evidence& evidence) {
  std::vector<std::string> changes;
  for (const size_t dim : distinct_dims(evidence)) {
    if (point[dim] != evidence.failing.front()[dim])
      changes.push_back(fmt::format("{}={}", evidence.names[dim], point[dim]));
  }
  return fmt::to_string(fmt::join(changes, ", "));
}

}  // namespace sf::explain
