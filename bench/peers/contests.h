// The three contests. Each prints its table, and returns the rows that have goals.
#pragma once

#include <vector>

#include "bench/peers/sides.h"
#include "bench/table.h"

namespace sf::bench {

struct Plan {
  std::vector<Challenge> challenges;
  std::vector<Fault> faults;
  Effort own{.seeds = 100, .cases = 2000};
  /// With no seeds the peers do not run.
  Effort peers{.seeds = 20, .cases = 2000};
  /// For Hypothesis. The quicker sides run more.
  int64_t passing_cases = 1000;
};

std::vector<Row> shrink_challenges(const Plan& plan);
std::vector<Row> find_faults(const Plan& plan);
std::vector<Row> time_passing_cases(const Plan& plan);

}  // namespace sf::bench
