// When a run tries very large cases, and for how long.
#include <set>

#include "fuzz/property/registry.h"
#include "fuzz/run/active_run.h"
#include "fuzz/search/very_large.h"

namespace sf::runner {

Seconds ActiveRun::time_of_a_target() const {
  // The run's time is for all its targets, and a test's own for that test's.
  if (!options_.settings.time) return pool_.settings().time.value_or(Seconds(0));
  std::set<std::string> targets;
  for (const std::string& id : options_.shard.searches_of(options_.ids))
    targets.insert(target_of(id));
  return *options_.settings.time / targets.size();
}

bool ActiveRun::awaits_very_large(const std::string& id) const {
  return !spent_on_very_large_.contains(id) && time_of_a_target() >= least_time_for_very_large;
}

bool ActiveRun::can_grow(const std::string& id, Clock::time_point deadline) {
  if (!can_grow_.contains(id)) {
    CaseRunner cases(pool_, id);
    can_grow_.emplace(id, has_very_large_cases(cases, deadline));
  }
  return can_grow_.at(id);
}

Seconds ActiveRun::share_of_very_large(const std::string& id) {
  const Seconds time = time_of_a_target() / 2;
  const Clock::time_point deadline = after(time / 10);
  Seconds spent{};
  std::vector<std::string> waiting;
  int64_t properties = 0;
  for (const std::string& other : options_.shard.searches_of(options_.ids)) {
    if (target_of(other) != target_of(id) || !can_grow(other, deadline)) continue;
    ++properties;
    if (const auto done = spent_on_very_large_.find(other); done != spent_on_very_large_.end()) {
      spent += done->second;
    } else {
      waiting.push_back(other);
    }
  }
  if (!can_grow_.at(id)) return {};
  // A contract's laws may all hold for a count that sticks, so its reference gets as much as they
  // do.
  const auto weight_of = [&](const std::string& property) {
    return property.ends_with("/matches_reference") ? std::max<int64_t>(properties - 1, 1) : 1;
  };
  int64_t weights = 0;
  for (const std::string& other : waiting) weights += weight_of(other);
  return std::max(time - spent, Seconds(0)) * weight_of(id) / weights;
}

void ActiveRun::try_very_large(Search& search, Seconds unused) {
  const std::string& id = search.id();
  if (!awaits_very_large(id)) return;
  const Seconds share = share_of_very_large(id);
  const Clock::time_point start = Clock::now();
  if (can_grow_.at(id)) search.try_very_large(after(std::max(share, unused)));
  spent_on_very_large_[id] = std::min<Seconds>(Clock::now() - start, share);
}

}  // namespace sf::runner
