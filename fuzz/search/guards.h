// Searches by guards: the conditions on its dims under which a case takes its path, which
// python/shapefuzz/_guards.py traces. For each guard of a path it makes cases that keep the guards
// before it and break that one, and then traces those in turn.
#pragma once

#include <functional>

#include "fuzz/workers/case_runner.h"

namespace sf::runner {

struct Checked {
  bool goes_on = true;
  /// As in `Failure`.
  int64_t unreached_calls = 0;
};

struct GuardSearch {
  Tracing tracing = Tracing::watched_sizes;
  /// It starts from the cases of this seed. The first `cases_run` of them have been checked.
  uint64_t seed = 0;
  int64_t cases_run = 0;
  /// `check` ends the search after so many.
  int64_t most_cases = 0;
  /// It makes no case for which one of these holds.
  std::vector<std::string> avoid;
  std::function<Checked(const engine::Case&)> check;
  std::function<bool()> is_out_of_time;
};

/// Sizes that differ can be told apart in a result's shape, and 1 takes a path of its own.
size_t distinct_sizes(const engine::Case& item);

/// Which cases it checks depends only on the seed. False if the property has no guards to trace.
bool search_by_guards(CaseRunner& cases, const GuardSearch& search);

}  // namespace sf::runner
