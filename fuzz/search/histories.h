// What a search does for cases that are histories of calls. See fuzz/property/history.h.
#pragma once

#include "fuzz/search/guards.h"

namespace sf::runner {

/// Drops the calls after the one that failed, so that the case's dims are that call's.
void end_at_failure(CaseRunner& cases, engine::Case& item, Failure& failure);

/// Traces single calls, and checks histories of the calls that break their guards. `rules` is the
/// reply to `Tracing::none`.
void search_histories_by_guards(CaseRunner& cases, const GuardSearch& search, const Reply& rules);

}  // namespace sf::runner
