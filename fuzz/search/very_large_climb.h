// How far the very large cases of one ladder have come, and what the next would cost.
#pragma once

#include <string>
#include <vector>

#include "fuzz/engine/large/ladders.h"
#include "fuzz/workers/settings.h"

namespace sf::runner {

/// What one case took.
struct Rung {
  int limit = 0;
  int64_t volume = 0;
  Seconds time{};
  int64_t memory = 0;
};

struct Climb {
  engine::Ladder ladder;
  /// Those that passed.
  std::vector<Rung> rungs;
  /// Why it ended at the next limit, such as "memory ruled out 2^31". Empty while it has not.
  std::string end;
  /// The checks that had nothing to compare in the last case that passed.
  std::string idle_checks;

  int passed() const { return rungs.empty() ? 0 : rungs.back().limit; }
};

/// The least that the case past `limit` is likely to take, from the smaller ones.
Rung least_cost(const std::vector<Rung>& smaller, int limit);

/// One line for the ladders that came as far, and ended alike.
std::vector<std::string> summary_of(const std::vector<Climb>& climbs);

}  // namespace sf::runner
