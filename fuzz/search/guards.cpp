#include "fuzz/search/guards.h"

#include <algorithm>
#include <deque>
#include <map>
#include <set>

#include "fuzz/engine/conditions.h"
#include "fuzz/engine/hash.h"
#include "fuzz/search/histories.h"

namespace sf::runner {
namespace {

using Conditions = std::vector<engine::Expression>;

class PathExplorer {
 public:
  PathExplorer(CaseRunner& cases, const GuardSearch& search)
      : cases_(cases),
        search_(search),
        random_(search.seed),
        avoid_(search.avoid.begin(), search.avoid.end()) {}

  bool run() {
    draw_until(16);
    if (drawn_.empty()) return false;
    const Reply rules = ask(GuardsRequest{drawn_.front().tree, Tracing::none});
    if (!rules.guards) return false;
    if (rules.most_paths > 0) {
      search_histories_by_guards(cases_, search_, rules);
      return true;
    }
    constraints_ = {rules.guards->begin(), rules.guards->end()};

    queue_ = {drawn_.begin(), drawn_.end()};
    std::ranges::stable_sort(queue_, std::greater(), distinct_sizes);
    queue_.resize(std::min<size_t>(queue_.size(), 4));
    constexpr size_t most_traces = 48;
    while (!queue_.empty() && traced_.size() < most_traces && goes_on()) {
      const engine::Case item = std::move(queue_.front());
      queue_.pop_front();
      const std::optional<Conditions> guards = cases_.guards(item, search_.tracing);
      if (!guards) break;
      traced_.push_back(item.dims);
      flip_each(item, *guards);
    }
    return true;
  }

 private:
  bool goes_on() const { return !has_ended_ && !search_.is_out_of_time(); }

  /// A searcher is running already, where the worker for single cases might have to start.
  template <class Work>
  Reply ask(const Work& work) {
    Answer answer = cases_.pool().ask({cases_.property(), work});
    throw_if_error(answer);
    return std::move(answer.reply);
  }

  void draw_until(int64_t end) {
    for (; next_index_ < end; ++next_index_) {
      std::optional<engine::Case> item =
          ask(BuildRequest{
                  .from = BuildRequest::From::index, .seed = search_.seed, .index = next_index_})
              .built;
      if (!item || any_holds(avoid_, *item)) continue;
      if (next_index_ < search_.cases_run) checked_.push_back(item->dims);
      drawn_.push_back(std::move(*item));
    }
  }

  void flip_each(const engine::Case& item, const Conditions& guards) {
    Conditions goal = constraints_;
    uint64_t path = 0;
    for (const engine::Expression& guard : guards) {
      path = engine::combine(path, guard.text());
      goal.emplace_back("not (" + guard.text() + ")");
      // The paths to a guard multiply with the independent guards before it.
      constexpr int most_paths = 4;
      if (goes_on() && count_meeting(goal, traced_) == 0 && flipped_.insert(path).second &&
          paths_to_[guard.text()]++ < most_paths) {
        reach(item, goal);
      }
      goal.back() = guard;
    }
  }

  /// A fault on the path may also need values, a dtype or a layout, so it gets several cases.
  void reach(const engine::Case& from, const Conditions& goal) {
    constexpr int64_t cases_for_a_path = 4;
    draw_until(64);
    const auto drawn = std::ranges::find_if(
        drawn_, [&](const engine::Case& one) { return all_hold(goal, one.dims); });
    bool is_queued = drawn != drawn_.end();
    if (is_queued) queue_.push_back(*drawn);
    for (int64_t made = count_meeting(goal, checked_); made < cases_for_a_path && goes_on();
         ++made) {
      const std::optional<engine::Case> item =
          solve(is_queued ? random_.one_of(drawn_) : from, goal);
      if (!item && !is_queued) return;
      if (!item || !made_.insert(hash_of(item->tree)).second) continue;
      checked_.push_back(item->dims);
      has_ended_ = !search_.check(*item).goes_on;
      if (!std::exchange(is_queued, true)) queue_.push_back(*item);
    }
  }

  std::optional<engine::Case> solve(const engine::Case& base, const Conditions& goal) {
    for (const bool wants_small : {false, true}) {
      std::optional<engine::Node> draft = draft_where(base, goal, wants_small, random_);
      if (!draft) break;
      const int64_t most = int64_t{1} << (wants_small ? 21 : 16);
      std::optional<engine::Case> item =
          ask(BuildRequest{.tree = std::move(*draft), .max_elements = most}).built;
      if (item && all_hold(goal, item->dims) && !any_holds(avoid_, *item)) return item;
    }
    return std::nullopt;
  }

  static int64_t count_meeting(const Conditions& goal, const std::vector<engine::Dims>& all) {
    return std::ranges::count_if(all,
                                 [&](const engine::Dims& dims) { return all_hold(goal, dims); });
  }

  CaseRunner& cases_;
  const GuardSearch& search_;
  engine::Random random_;
  Conditions avoid_;
  Conditions constraints_;
  /// Random cases, which lend a solution their other draws.
  std::vector<engine::Case> drawn_;
  int64_t next_index_ = 0;
  /// Still to be traced.
  std::deque<engine::Case> queue_;
  std::vector<engine::Dims> traced_;
  std::vector<engine::Dims> checked_;
  std::set<uint64_t> flipped_;
  std::set<uint64_t> made_;
  std::map<std::string, int> paths_to_;
  bool has_ended_ = false;
};

}  // namespace

size_t distinct_sizes(const engine::Case& item) {
  std::set<int64_t> sizes;
  for (const auto& [name, value] : item.dims) {
    if (value > 1 && name != "calls") sizes.insert(value);
  }
  return sizes.size();
}

bool search_by_guards(CaseRunner& cases, const GuardSearch& search) {
  if (!cases.can_trace_guards()) return false;
  const bool has_guards = PathExplorer(cases, search).run();
  cases.pool().tracer().stop();
  return has_guards;
}

}  // namespace sf::runner
