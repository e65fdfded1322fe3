// Searches by guards: the conditions on its dims under which a case takes its path, which
// python/shapefuzz/_guards.py traces. For each guard of a path it makes cases that keep the guards
// before it and break that one, and then traces those in turn.
#pragma once

#include <functional>

#include "fuzz/workers/case_runner.h"

namespace sf::runner {

struct GuardSearch {
  Tracing tracing = Tracing::watched_sizes;
  /// It starts from the cases of this seed. The first `cases_run` of them have been checked.
  uint64_t seed = 0;
  int64_t cases_run = 0;
  /// It makes no case for which one of these holds.
  std::vector<std::string> avoid;
  /// Checks a case, and returns false to end the search.
  std::function<bool(const engine::Case&)> check;
  std::function<bool()> is_out_of_time;
};

/// Which cases it checks depends only on the seed. False if the property has no guards to trace.
bool search_by_guards(CaseRunner& cases, const GuardSearch& search);

}  // namespace sf::runner
