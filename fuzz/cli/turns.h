// Runs searches in turns until the time is up.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "fuzz/cli/session.h"
#include "fuzz/search/search.h"

namespace sf::cli {

using Searches = std::vector<std::unique_ptr<runner::Search>>;

/// `turn` is to advance the search until the deadline; it returns false to end them all.
using TakeTurn = std::function<bool(runner::Search& search, runner::Clock::time_point deadline)>;

void take_turns(Session& session, const Searches& searches, runner::Seconds time,
                const TakeTurn& turn);

}  // namespace sf::cli
