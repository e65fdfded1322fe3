#include "fuzz/search/very_large.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <variant>

#include "fuzz/property/unchecked.h"
#include "fuzz/search/very_large_climb.h"
#include "fuzz/workers/free_memory.h"
#include "fuzz/workers/tester.h"

namespace sf::runner {
namespace {

using engine::Ladder;

/// Plans with cases that a worker builds. It gets none once the deadline has passed.
struct Planner {
  CaseRunner& cases;
  const Clock::time_point& deadline;

  std::vector<engine::Node> bases() const {
    return very_large_bases(rebuild(), [&] {
      constexpr int64_t most_tries = 32;
      std::optional<engine::Case> item;
      for (int64_t index = 0; index < most_tries && !item; ++index)
        item = build({.from = BuildRequest::From::index, .index = index});
      return item;
    });
  }

  std::vector<Ladder> ladders(const engine::Node& base) const {
    return ladders_from(base, rebuild());
  }

  engine::Rebuild rebuild() const {
    return [this](const engine::Node& draft) { return build({.tree = draft}); };
  }

  std::optional<engine::Case> build(BuildRequest request) const {
    if (Clock::now() >= deadline) return std::nullopt;
    return cases.build_very_large(std::move(request), deadline).reply.built;
  }
};

class VeryLargeSearch {
 public:
  VeryLargeSearch(CaseRunner& cases, Triage& triage, Clock::time_point deadline,
                  const std::function<Effort(int64_t)>& effort)
      : cases_(cases), triage_(triage), deadline_(deadline), effort_(effort) {}

  std::vector<std::string> run() && {
    const std::vector<engine::Node> bases = planner_.bases();
    if (!bases.empty()) {
      for (Ladder& ladder : planner_.ladders(bases[0])) climbs_.push_back({std::move(ladder)});
    }
    if (climbs_.empty() && time_left() > Seconds(0)) return {};
    if (climbs_.empty()) return {"time ruled them all out"};
    // The cheap ones first, since one case of gigabytes may take all the time there is.
    const auto variants = std::span(bases).subspan(1);
    climb_through(0, u16_limit);
    try_variants(variants, u16_limit);
    climb_through(f32_limit, f32_limit);
    // Dtypes are drawn first.
    try_variants(variants.first(std::min<size_t>(variants.size(), 3)), f32_limit);
    climb_through(f32_limit + 1, engine::dtype_limits.back());
    if (has_found()) return {};
    std::vector<std::string> lines = summary_of(climbs_);
    std::ranges::move(left_out_, std::back_inserter(lines));
    return lines;
  }

 private:
  static constexpr int u16_limit = 16;
  static constexpr int f32_limit = 24;

  Seconds time_left() const { return deadline_ - Clock::now(); }
  bool has_found() const { return triage_.new_findings() > 0; }

  void climb_through(int first, int last) {
    for (const int limit : engine::dtype_limits) {
      for (Climb& climb : climbs_) {
        if (limit >= first && limit <= last && climb.end.empty() && !has_found())
          step(climb, limit);
      }
    }
  }

  /// Each other dtype, layout or option once: past `limit`, or as far as the simplest case came.
  void try_variants(std::span<const engine::Node> variants, int limit) {
    const int reached = std::ranges::max_element(climbs_, {}, &Climb::passed)->passed();
    if (reached == 0 || (limit > u16_limit && reached < limit)) return;
    const int top = std::min(reached, limit);
    const Clock::time_point end = std::exchange(deadline_, after(time_left() / 3));
    const auto missed = std::ranges::count_if(variants, [&](const engine::Node& variant) {
      return !has_found() && !try_variant(variant, top);
    });
    deadline_ = end;
    if (missed == 0) return;
    left_out_.push_back(
        fmt::format("other dtypes, layouts and options: time or memory ruled out 2^{} for {} of {}",
                    top, missed, variants.size()));
  }

  /// False if time or memory ruled it out.
  bool try_variant(const engine::Node& variant, int top) {
    const int shortages = shortages_;
    std::vector<Ladder> ladders = planner_.ladders(variant);
    if (time_left() <= Seconds(0)) return false;
    // Both styles of the first.
    ladders.resize(std::min<size_t>(ladders.size(), 2));
    for (Ladder& ladder : ladders) {
      Climb climb{std::move(ladder)};
      if (top > u16_limit && climb.ladder.style != Ladder::Style::counts) continue;
      int limit = 0;
      for (const int next : engine::dtype_limits) {
        if (next <= top && draft_of(climb.ladder, next, engine::count_past(next))) limit = next;
      }
      if (limit > 0 && !has_found()) step(climb, limit);
    }
    return shortages_ == shortages;
  }

  void step(Climb& climb, int limit) {
    const int64_t wanted = engine::count_past(limit);
    int64_t count = wanted;
    // A second try makes up for sizes that do not grow as planned, such as sum(n).
    for (int tries = 0; tries < 2; ++tries) {
      const std::optional<engine::Node> draft = draft_of(climb.ladder, limit, count);
      if (!draft) break;
      const std::variant<engine::Case, std::string> built = build(*draft, climb, limit);
      const auto* item = std::get_if<engine::Case>(&built);
      if (item == nullptr) {
        climb.end = std::get<std::string>(built);
        return;
      }
      const int64_t reached = count_in(climb.ladder, item->tree);
      if (reached > int64_t{1} << limit) return run_case(*item, limit, climb);
      count *= std::min<int64_t>((wanted / (reached + 1)) + 1, 8);
    }
    climb.end = fmt::format("2^{} is out of bounds", limit);
  }

  /// The case, or why there is none.
  std::variant<engine::Case, std::string> build(const engine::Node& draft, const Climb& climb,
                                                int limit) {
    // Two ladders may come to the same case.
    const auto [known, is_new] = built_.try_emplace(std::pair(hash_of(draft), limit));
    CostedReply& answer = known->second;
    if (is_new) {
      const Rung cost = least_cost(climb.rungs, limit);
      if (cost.memory > std::min(cases_.settings().memory_limit, free_memory())) {
        answer.shortage = Shortage::memory;
      } else if (cost.time >= time_left()) {
        answer.shortage = Shortage::time;
      } else {
        answer = cases_.build_very_large({.tree = draft}, deadline_);
      }
    }
    last_build_ = {.time = answer.time, .memory = answer.memory};
    if (answer.reply.built) return *answer.reply.built;
    return why_ended(answer, limit);
  }

  void run_case(const engine::Case& item, int limit, Climb& climb) {
    const std::vector<std::string> avoid = triage_.conditions_to_avoid();
    const auto [known, is_new] = ran_.try_emplace(hash_of(item.tree));
    CostedReply& answer = known->second;
    Verdict& verdict = answer.reply.verdict;
    if (any_holds({avoid.begin(), avoid.end()}, item)) {
      verdict.outcome = Outcome::fail;
    } else if (is_new) {
      cases_.settings().progress("trying very large cases", std::ssize(ran_));
      answer = cases_.run_very_large({.tree = item.tree}, cases_.settings().timeout, deadline_);
      if (verdict.outcome == Outcome::fail)
        triage_.add(verdict, effort_(std::ssize(ran_)), [&] { return item; });
    }
    if (verdict.outcome == Outcome::pass) {
      climb.rungs.push_back({limit, volume_of(item.tree), last_build_.time + answer.time,
                             std::max(last_build_.memory, answer.memory)});
      climb.idle_checks = idle_checks_in(verdict.unchecked);
    } else {
      // A new one ends the search, and is all that it reports.
      climb.end = verdict.outcome == Outcome::fail ? fmt::format("a known fault covers 2^{}", limit)
                                                   : why_ended(answer, limit);
    }
  }

  std::string why_ended(const CostedReply& answer, int limit) {
    if (answer.shortage != Shortage::none) {
      ++shortages_;
      return fmt::format("{} ruled out 2^{}", answer.shortage == Shortage::time ? "time" : "memory",
                         limit);
    }
    const std::string reason = skip_in(answer.reply.verdict.unchecked).value_or("it is discarded");
    return fmt::format("past 2^{} {}", limit, reason);
  }

  CaseRunner& cases_;
  Triage& triage_;
  Clock::time_point deadline_;
  const std::function<Effort(int64_t)>& effort_;
  Planner planner_{cases_, deadline_};
  std::vector<Climb> climbs_;
  std::map<std::pair<uint64_t, int>, CostedReply> built_;
  std::map<uint64_t, CostedReply> ran_;
  std::vector<std::string> left_out_;
  Rung last_build_;
  int shortages_ = 0;
};

}  // namespace

bool has_very_large_cases(CaseRunner& cases, Clock::time_point deadline) {
  if (cases.settings().in_process) return true;
  const Planner planner{cases, deadline};
  const std::vector<engine::Node> bases = planner.bases();
  // If time cut the plan short, the result is to say so.
  return (!bases.empty() && !planner.ladders(bases[0]).empty()) || Clock::now() >= deadline;
}

std::vector<std::string> try_very_large_cases(CaseRunner& cases, Triage& triage,
                                              Clock::time_point deadline,
                                              const std::function<Effort(int64_t)>& effort) {
  if (cases.settings().in_process) return {"none ran, since nothing limits this process's memory"};
  std::vector<std::string> lines = VeryLargeSearch(cases, triage, deadline, effort).run();
  // Its allocator may hold on to gigabytes.
  cases.stop_worker();
  return lines;
}

}  // namespace sf::runner
