// Tries a property on a few very large cases, as far as time and memory allow.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "fuzz/search/triage.h"

namespace sf::runner {

/// A target with less time than this gets none.
inline constexpr Seconds least_time_for_very_large{60};

/// Whether any size of the property can grow. A generator that discards every very large case has
/// none.
bool has_very_large_cases(CaseRunner& cases, Clock::time_point deadline);

/// Hands each failure to `triage`, and ends at the first new one. Returns lines for the user: which
/// limits were passed, and what ruled out the next.
std::vector<std::string> try_very_large_cases(CaseRunner& cases, Triage& triage,
                                              Clock::time_point deadline,
                                              const std::function<Effort(int64_t calls)>& effort);

}  // namespace sf::runner
