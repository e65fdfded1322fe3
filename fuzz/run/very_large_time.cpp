// When a run tries very large cases, and for how long.
#include <set>

#include "fuzz/run/active_run.h"
#include "fuzz/search/very_large.h"

namespace sf::runner {

std::optional<Seconds> ActiveRun::time_for_very_large(const std::string& id) const {
  if (!pool_.settings().time || spent_on_very_large_.contains(id)) return std::nullopt;
  std::set<std::string> targets;
  Seconds spent{};
  int waiting = 0;
  for (const std::string& other : options_.shard.searches_of(options_.ids)) {
    targets.insert(target_of(other));
    if (target_of(other) != target_of(id)) continue;
    if (const auto done = spent_on_very_large_.find(other); done != spent_on_very_large_.end()) {
      spent += done->second;
    } else {
      ++waiting;
    }
  }
  if (waiting == 0) return std::nullopt;
  // The run's time is for all its targets, and a test's own for that test's.
  const Seconds time =
      options_.settings.time ? *options_.settings.time / targets.size() : *pool_.settings().time;
  if (time < least_time_for_very_large) return std::nullopt;
  // A contract's properties share half of it. Equal shares could each be too short for one case.
  return std::max((time / 2) - spent, Seconds(0)) / std::min(waiting, 2);
}

void ActiveRun::try_very_large(Search& search) {
  const std::optional<Seconds> time = time_for_very_large(search.id());
  if (!time) return;
  const Clock::time_point start = Clock::now();
  search.try_very_large(after(*time));
  spent_on_very_large_[search.id()] = std::min<Seconds>(Clock::now() - start, *time);
}

}  // namespace sf::runner
