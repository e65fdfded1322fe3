#include "fuzz/explain/trials.h"

#include <algorithm>
#include <numeric>

#include "fuzz/engine/drawer.h"
#include "fuzz/engine/order.h"

namespace sf::explain {
namespace {

using engine::Case;
using engine::Node;

bool can_be_written(const std::string& name) {
  return !name.empty() && !engine::is_digit(name[0]) &&
         std::ranges::all_of(name, engine::is_word_letter) && name != "and" && name != "or" &&
         name != "not" && name != "True" && name != "False";
}

}  // namespace

int64_t elements_of(const Case& item) { return complexity(item.tree).array_elements; }

Trials::Trials(const Case& minimum, Executor& executor, const Budget& budget)
    : executor_(executor),
      budget_(budget),
      most_elements_(std::max(2 * most_elements_tried, 4 * elements_of(minimum))) {
  Point point;
  for (const auto& [name, value] : minimum.dims) {
    if (!can_be_written(name)) continue;
    evidence_.names.push_back(name);
    point.push_back(value);
  }
  record(minimum, point, true, 0);
  vary_minimum();
}

/// Tells whether one call is enough to say that some dims pass.
void Trials::vary_minimum() {
  const auto any_passes = [&](int tries, const std::function<std::optional<Case>()>& make) {
    for (int count = 0; count < tries && !must_stop(); ++count) {
      const std::optional<Case> variant = make();
      if (!variant || run(*variant) != Outcome::passes) continue;
      if (!passing_minimum_) passing_minimum_ = variant;
      return true;
    }
    return false;
  };
  const Node& tree = minimum().item.tree;
  const auto passes_after = [&](int tries, const std::function<void(Node&)>& edit) {
    return any_passes(tries, [&] {
      Node draft = tree;
      edit(draft);
      return built_at(minimum().point, draft);
    });
  };
  needs_values_ = minimum().elements > 0 && any_passes(is_frugal() ? 2 : 6, [&] {
                    return with_contents(tree, minimum().point, Contents::ordinary);
                  });
  if (needs_values_) hits_.at(static_cast<size_t>(Contents::of_minimum)) = attempts_to_hit_ = 1;
  needs_layouts_ = has_odd_layout(tree) && (passes_after(1, reset_layouts) ||
                                            passes_after(is_frugal() ? 3 : 12, [&](Node& draft) {
                                              redraw_odd_layouts(draft, random_);
                                            }));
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
  const auto found = positions_.find(point);
  return found == positions_.end() ? std::nullopt : std::optional(tried_[found->second].fails);
}

Executor::Outcome Trials::run(const Case& item) {
  constexpr int64_t most_hangs = 6;
  const Outcome outcome = executor_.run(item);
  ++calls_;
  spent_ += outcome == Outcome::crashes ? budget_.crash_cost : 1;
  if (outcome == Outcome::hangs) {
    spent_ += budget_.calls / most_hangs;
    // Most likely its size is what made it slow.
    most_elements_ =
        std::max(std::min(most_elements_, elements_of(item) / 4), 4 * minimum().elements);
  }
  return outcome;
}

std::optional<Case> Trials::built_at(const Point& point, const Node& draft) {
  std::optional<Case> item = executor_.rebuild(draft, engine::max_case_elements);
  return item && point_of(*item) == point ? item : std::nullopt;
}

std::optional<Case> Trials::with_contents(const Node& tree, const Point& point, Contents contents) {
  Node draft = tree;
  set_contents(draft, contents, minimum().item.tree, random_);
  if (std::optional<Case> item = built_at(point, draft)) return item;
  // Each costs a build for each draw.
  constexpr int most_searches = 8;
  const bool searches = ++searches_behind_dims_ <= most_searches;
  for (size_t index = 0; index < tree.children.size(); ++index) {
    const Node& own = tree.children[index];
    if (searches && hash_of(own) != hash_of(draft.children[index])) {
      Node alone = tree;
      alone.children[index] = draft.children[index];
      if (!built_at(point, alone)) behind_dims_.insert(own.name);
    }
    if (behind_dims_.contains(own.name)) draft.children[index] = own;
  }
  return built_at(point, draft);
}

int Trials::attempts_for(Effort effort) const {
  const bool is_great = effort == Effort::great;
  if (!needs_values_ && !needs_layouts_) {
    // Now and then, in case another part of the fault needs other values.
    const int usual = !is_frugal() && tried_.size() % 4 == 0 ? 2 : 1;
    return !is_great ? usual : is_frugal() ? 2 : 6;
  }
  if (is_frugal()) return is_great ? 4 : 2;
  // A multiple of what it has taken to see the failure.
  const int64_t hits = std::max<int64_t>(std::reduce(hits_.begin(), hits_.end()), 1);
  return static_cast<int>(is_great ? std::clamp<int64_t>(12 * attempts_to_hit_ / hits, 16, 32)
                                   : std::clamp<int64_t>(3 * attempts_to_hit_ / hits, 3, 8));
}

/// The kinds that are likeliest to show the failure come first.
Contents Trials::contents_for(int attempt) const {
  std::array<int, kinds_of_contents> order{};
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](int kind) {
    return static_cast<double>(hits_.at(kind) + 1) /
           static_cast<double>(hits_.at(kind) + misses_.at(kind) + 2);
  });
  // Another layout tells nothing if the values hide the fault.
  if (needs_layouts_ && !needs_values_ && attempt % 4 != 3) return static_cast<Contents>(order[0]);
  return attempt < kinds_of_contents ? static_cast<Contents>(order.at(attempt)) : Contents::random;
}

/// First the axes in reverse, which is as far from plain as can be. Then the minimum's layouts, and
/// then random ones.
std::optional<Case> Trials::with_other_layout(const Node& tree, const Point& point, int attempt) {
  constexpr int most_tries = 6;
  if (!has_odd_layout(tree) && !has_odd_layout(minimum().item.tree)) return std::nullopt;
  for (int way = attempt; way < attempt + most_tries; ++way) {
    Node draft = tree;
    if (way <= 2 || way % 2 == 0) copy_layouts(minimum().item.tree, draft);
    if (way == 1) transpose_odd_layouts(draft);
    if (way > 2) redraw_odd_layouts(draft, random_);
    if (std::optional<Case> item = built_at(point, draft)) return item;
  }
  return std::nullopt;
}

void Trials::record(const Case& item, const Point& point, bool fails, int attempts) {
  const auto [entry, is_first] = positions_.emplace(point, tried_.size());
  if (is_first) {
    tried_.push_back({item, point, elements_of(item), fails, attempts});
    (fails ? evidence_.failing : evidence_.passing).push_back(point);
    return;
  }
  Tried& before = tried_[entry->second];
  before.attempts = std::max(before.attempts, attempts);
  if (before.fails || !fails) return;
  before.item = item;
  before.fails = true;
  std::erase(evidence_.passing, point);
  evidence_.failing.push_back(point);
}

std::optional<bool> Trials::test(const Case& item, Effort effort) {
  const std::optional<Point> point = point_of(item);
  if (!point) return std::nullopt;
  const int attempts = has_contents(item.tree) ? attempts_for(effort) : 1;
  bool fails_otherwise = false;
  int told_nothing = 0;
  std::set<uint64_t> seen;
  std::vector<Contents> passed_with;
  for (int attempt = 0; attempt < attempts && (!passed_with.empty() || told_nothing < 2);
       ++attempt) {
    if (must_stop()) return std::nullopt;
    const Contents contents = contents_for(attempt);
    const Case refilled = with_contents(item.tree, *point, contents).value_or(item);
    const std::optional<Case> moved =
        attempt == 0 ? std::nullopt : with_other_layout(refilled.tree, *point, attempt);
    const Case& variant = moved ? *moved : refilled;
    if (!seen.insert(hash_of(variant.tree)).second) continue;
    const Outcome outcome = run(variant);
    if (outcome == Outcome::fails) {
      const bool has_passed = !passed_with.empty();
      const bool is_for_layout =
          has_passed && moved && (needs_layouts_ || run(refilled) == Outcome::passes);
      if (has_passed) (is_for_layout ? needs_layouts_ : needs_values_) = true;
      ++hits_.at(static_cast<size_t>(contents));
      if (!is_for_layout) {
        for (const Contents kind : passed_with) ++misses_.at(static_cast<size_t>(kind));
      }
      attempts_to_hit_ += attempt + 1;
      record(item, *point, true, attempt + 1);
      return true;
    }
    if (outcome == Outcome::passes) {
      passed_with.push_back(contents);
      continue;
    }
    ++told_nothing;
    fails_otherwise |= outcome != Outcome::discarded;
    if (outcome == Outcome::crashes || outcome == Outcome::hangs) break;
  }
  if (passed_with.empty()) {
    if (is_new(*point) && fails_otherwise) evidence_.failing_otherwise.push_back(*point);
    told_nothing_.insert(*point);
    return std::nullopt;
  }
  record(item, *point, false, attempts);
  return false;
}

bool Trials::is_firm(const Point& point) const {
  const Tried& before = tried_[positions_.at(point)];
  return 2 * before.attempts > attempts_for(Effort::great) || !has_contents(before.item.tree);
}

bool Trials::retest(const std::vector<Point>& suspects) {
  bool has_failed = false;
  for (const Point& point : suspects) {
    const Tried& before = tried_[positions_.at(point)];
    if (before.fails || is_firm(point)) continue;
    has_failed |= test(Case(before.item), Effort::great) == true;
  }
  return has_failed;
}

bool Trials::still_passes(const Case& item) {
  const std::optional<Point> point = point_of(item);
  if (!point || retest({*point})) return false;
  const bool is_the_same = hash_of(tried_[positions_.at(*point)].item.tree) == hash_of(item.tree);
  return is_the_same || test(item) != true;
}

void Trials::ask_conditions(const Case& item) {
  // Each may cost as much as many calls.
  constexpr int most_questions = 8;
  constexpr size_t most_conditions = 64;
  if (must_stop() || ++questions_ > most_questions) return;
  std::vector<Feature>& conditions = evidence_.conditions;
  for (const std::string& text : executor_.conditions(item)) {
    std::optional<Feature> condition = condition_of(text, evidence_.names);
    if (condition && conditions.size() < most_conditions &&
        std::ranges::none_of(conditions, [&](const Feature& other) {
          return other.left == condition->left || other.negation == condition->left;
        }))
      conditions.push_back(*std::move(condition));
  }
}

}  // namespace sf::explain
