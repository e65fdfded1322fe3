// What each library is asked, and what it answers.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "bench/peers/challenges.h"
#include "bench/peers/faults.h"
#include "fuzz/engine/node.h"

namespace sf::bench {

/// One seed's search. Calls that a precondition discards are not counted.
struct Attempt {
  /// Where the shrink ended; empty if nothing was found. For a tensor fault it is the sum of the
  /// sizes, the list lengths and the integers, since a seed's values do not shrink.
  std::string smallest;
  int64_t to_find = 0;
  int64_t to_shrink = 0;
};
using Attempts = std::vector<Attempt>;

struct Effort {
  int seeds = 0;
  /// The most for each seed.
  int64_t cases = 0;
};

// own.cpp
Attempts run_shapefuzz(const Challenge& challenge, const Effort& effort);
/// Adds each seed's shrunk case to `minima`.
Attempts run_shapefuzz(const Fault& fault, const Effort& effort, std::vector<engine::Node>& minima);
/// In a worker process, as a user's cases run.
void pass_with_shapefuzz(const Fault& fault, int64_t cases);
std::string weight_of(const engine::Node& tree);

// rapid_challenges.cpp and rapid_faults.cpp
Attempts run_rapidcheck(const Challenge& challenge, const Effort& effort);
Attempts run_rapidcheck(const Fault& fault, const Effort& effort);
void pass_with_rapidcheck(const Fault& fault, int64_t cases);

// python.cpp
/// Passing cases for each second of CPU time.
struct PythonRates {
  double hypothesis = 0;
  double bare = 0;
  double shapefuzz = 0;
};
std::vector<Attempts> run_hypothesis(const std::vector<std::string>& names, const Effort& effort);
std::vector<PythonRates> python_rates(const std::vector<Fault>& faults, int64_t cases);

}  // namespace sf::bench
