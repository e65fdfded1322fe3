// When a run tries very large cases, and for how long.
#include <set>

#include "fuzz/property/registry.h"
#include "fuzz/run/active_run.h"
#include "fuzz/search/very_large.h"

namespace sf::runner {

std::optional<Seconds> ActiveRun::time_for_very_large(const std::string& id) const {
  if (!pool_.settings().time || spent_on_very_large_.contains(id)) return std::nullopt;
  std::set<std::string> targets;
  Seconds spent{};
  std::vector<std::string> waiting;
  int64_t properties = 0;
  for (const std::string& other : options_.shard.searches_of(options_.ids)) {
    targets.insert(target_of(other));
    // Its ordinary cases take seconds, as those of compiled code do.
    constexpr int64_t too_costly = 40;
    if (target_of(other) != target_of(id) ||
        find_property(pool_.properties(), other).cost >= too_costly)
      continue;
    ++properties;
    if (const auto done = spent_on_very_large_.find(other); done != spent_on_very_large_.end()) {
      spent += done->second;
    } else {
      waiting.push_back(other);
    }
  }
  if (std::ranges::count(waiting, id) == 0) return std::nullopt;
  // The run's time is for all its targets, and a test's own for that test's.
  const Seconds time =
      options_.settings.time ? *options_.settings.time / targets.size() : *pool_.settings().time;
  if (time < least_time_for_very_large) return std::nullopt;
  // A contract's laws may all hold for a count that sticks, so its reference gets as much as they
  // do.
  const auto weight_of = [&](const std::string& property) {
    return property.ends_with("/matches_reference") ? std::max<int64_t>(properties - 1, 1) : 1;
  };
  int64_t weights = 0;
  for (const std::string& other : waiting) weights += weight_of(other);
  return std::max((time / 2) - spent, Seconds(0)) * weight_of(id) / weights;
}

void ActiveRun::try_very_large(Search& search) {
  const std::optional<Seconds> time = time_for_very_large(search.id());
  if (!time) return;
  const Clock::time_point start = Clock::now();
  search.try_very_large(after(*time));
  spent_on_very_large_[search.id()] = std::min<Seconds>(Clock::now() - start, *time);
}

}  // namespace sf::runner
