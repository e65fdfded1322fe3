#include "fuzz/search/histories.h"

#include <algorithm>
#include <deque>
#include <set>

#include "fuzz/engine/conditions.h"
#include "fuzz/engine/hash.h"

namespace sf::runner {
namespace {

using engine::Case;
using engine::Node;

const Node& last_call(const Case& history) { return history.tree.children[0].children.back(); }

Node history_of(std::vector<Node> calls) {
  return {
      .children = {{.kind = engine::Kind::list, .name = "calls", .children = std::move(calls)}}};
}

/// Equal for calls with the same options and dtypes, which no guard on sizes speaks of.
uint64_t options_of(const Node& call) {
  uint64_t hash = 0;
  for (const Node& draw : call.children) {
    if (draw.kind == engine::Kind::choice || draw.kind == engine::Kind::flag)
      hash = engine::combine(hash, draw.value);
  }
  return hash;
}

/// Each of its cases stands for that case's last call.
class HistoryExplorer {
 public:
  HistoryExplorer(CaseRunner& cases, const GuardSearch& search, const Reply& rules)
      : cases_(cases),
        search_(search),
        random_(search.seed),
        avoid_(search.avoid.begin(), search.avoid.end()),
        most_paths_(rules.most_paths) {
    if (rules.guards) constraints_ = {rules.guards->begin(), rules.guards->end()};
  }

  void run() {
    // A trace costs a compilation.
    const auto most_traces =
        static_cast<size_t>(2 * std::clamp<int64_t>(search_.most_cases, 1, 24));
    draw_calls();
    queue_origins(most_traces / 2);
    if (queue_.empty()) return;
    const Case origin = queue_.front();
    do {
      trace(queue_.front());
      queue_.pop_front();
    } while (!queue_.empty() && traced_.size() < most_traces && !search_.is_out_of_time());
    std::ranges::stable_sort(flips_, {}, &Flip::met_at_random);
    check_flips(origin);
  }

 private:
  using Goal = std::vector<engine::Expression>;

  /// A call that breaks a guard.
  struct Flip {
    Case call;
    /// How many of the drawn calls do so too.
    int64_t met_at_random = 0;
  };

  std::optional<Case> built(const BuildRequest& request) {
    Answer answer = cases_.pool().ask({cases_.property(), request});
    throw_if_error(answer);
    if (answer.reply.built && any_holds(avoid_, *answer.reply.built)) return std::nullopt;
    return std::move(answer.reply.built);
  }

  void draw_calls() {
    for (int64_t index = 0; index < 64; ++index) {
      auto item = built({.from = BuildRequest::From::index, .seed = search_.seed, .index = index});
      if (item) drawn_.push_back(std::move(*item));
    }
  }

  /// One for each set of options. The tracer tells sizes apart by their values.
  void queue_origins(size_t most) {
    std::vector<Case> sorted = drawn_;
    std::ranges::stable_sort(sorted, std::greater(), distinct_sizes);
    std::set<uint64_t> seen;
    for (const Case& item : sorted) {
      if (queue_.size() < most && seen.insert(options_of(last_call(item))).second)
        queue_.push_back(item);
    }
  }

  void trace(const Case& item) {
    traced_.push_back(item);
    Goal goal = constraints_;
    const size_t first = flips_.size();
    for (const engine::Expression& guard : cases_.guards(item, search_.tracing).value_or(Goal())) {
      goal.emplace_back("not (" + guard.text() + ")");
      const auto meets = [&](const Case& other) { return all_hold(goal, other.dims); };
      const auto has_met = [&](const Case& other) {
        return meets(other) && options_of(last_call(other)) == options_of(last_call(item));
      };
      if (std::ranges::none_of(traced_, has_met) &&
          std::ranges::none_of(flips_, has_met, &Flip::call)) {
        if (std::optional<Case> call = solve(item, goal))
          flips_.push_back({std::move(*call), std::ranges::count_if(drawn_, meets)});
      }
      goal.back() = guard;
    }
    const std::span added = std::span(flips_).subspan(first);
    std::ranges::stable_sort(added, {}, &Flip::met_at_random);
    for (const Flip& flip : added) queue_.push_back(flip.call);
  }

  std::optional<Case> solve(const Case& base, const Goal& goal) {
    for (const bool wants_small : {false, true}) {
      std::optional<Node> call =
          draft_where({.tree = last_call(base), .dims = base.dims}, goal, wants_small, random_);
      if (!call) break;
      std::optional<Case> item = built({.tree = history_of({std::move(*call)}),
                                        .max_elements = int64_t{1} << (wants_small ? 20 : 16)});
      if (item && all_hold(goal, item->dims)) return item;
    }
    return std::nullopt;
  }

  /// A fault on the path may also need values, and other values need no other graph.
  Node with_other_values(Node call) {
    const Node& other = last_call(random_.one_of(drawn_));
    for (Node& draw : call.children) {
      if (const Node* same = draw.fill ? other.child(draw.name) : nullptr) draw = *same;
    }
    return call;
  }

  /// After an origin, a graph is made for all sizes; to export, it is the example.
  void check_flips(const Case& origin) {
    constexpr int64_t calls_for_a_flip = 3;
    std::vector<Node> start = {last_call(origin)};
    for (int64_t next = 0; next < std::ssize(flips_);) {
      std::vector<Node> calls = start;
      for (int64_t paths = 1; paths < most_paths_ && next < std::ssize(flips_); ++paths) {
        const Node& call = last_call(flips_[next++].call);
        calls.push_back(call);
        for (int64_t made = 1; made < calls_for_a_flip; ++made)
          calls.push_back(with_other_values(call));
      }
      const int64_t flipping_calls = std::ssize(calls) - std::ssize(start);
      const std::optional<Case> history = built({.tree = history_of(std::move(calls))});
      if (!history) continue;
      const Checked checked = search_.check(*history);
      if (!checked.goes_on || search_.is_out_of_time()) return;
      // A known fault must not keep the calls after it from their turn.
      next -= checked.unreached_calls / calls_for_a_flip;
      if (checked.unreached_calls == flipping_calls) start.clear();
    }
  }

  CaseRunner& cases_;
  const GuardSearch& search_;
  engine::Random random_;
  Goal avoid_;
  Goal constraints_;
  int64_t most_paths_;
  std::vector<Case> drawn_;
  /// Still to be traced.
  std::deque<Case> queue_;
  std::vector<Case> traced_;
  std::vector<Flip> flips_;
};

}  // namespace

void end_at_failure(CaseRunner& cases, Case& item, Failure& failure) {
  if (failure.unreached_calls == 0) return;
  Node draft = item.tree;
  std::vector<Node>& calls = draft.children[0].children;
  calls.resize(calls.size() - failure.unreached_calls);
  if (std::optional<Case> shorter = cases.build({.tree = std::move(draft)}).built) {
    item = std::move(*shorter);
    failure.unreached_calls = 0;
  }
}

void search_histories_by_guards(CaseRunner& cases, const GuardSearch& search, const Reply& rules) {
  HistoryExplorer(cases, search, rules).run();
}

}  // namespace sf::runner
