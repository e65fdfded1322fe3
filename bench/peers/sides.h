// What each library is asked, and what it answers.
//
// Start with main.cpp, and then comparisons.cpp, which makes the three tables. The problems are in
// challenges.h and fault_checks.h.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <shapefuzz/property.h>

#include "bench/peers/challenges.h"
#include "bench/peers/sides.h"
#include "bench/table.h"
#include "fuzz/engine/node.h"

namespace sf::bench {

/// A tensor fault as shapefuzz properties.
struct Fault {
  std::string name;
  /// Empty where it takes a generator.
  std::string signature;
  Property faulty;
  Property fixed;
  bool crashes = false;
};

std::vector<Fault> faults();

/// One seed's search. Calls that a precondition discards are not counted.
struct Attempt {
  /// Where the shrink ended; empty if nothing was found. For a tensor fault it is the sum of the
  /// sizes, the list lengths and the integers, since a seed's values do not shrink.
  std::string smallest;
  int64_t to_find = 0;
  int64_t to_shrink = 0;
  /// Those of the shrink's calls after which it had its last shapes. RapidCheck does not tell.
  std::optional<int64_t> to_shape;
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

// rapidcheck.cpp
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

// comparisons.cpp. Each comparison prints its table, and returns the rows that have goals.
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

/// What `work` returns in a forked child; nothing if the child dies or `work` throws.
std::optional<int64_t> forked(const std::function<int64_t()>& work);

}  // namespace sf::bench
