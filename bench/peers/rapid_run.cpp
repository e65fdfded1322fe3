#include "bench/peers/rapid_run.h"

#include <rapidcheck/detail/TestListenerAdapter.h>

#include "fuzz/engine/drawer.h"

namespace sf::bench {

Attempts run_rapidcheck(const RapidProperty& property, const Effort& effort) {
  Attempts attempts;
  for (int seed = 0; seed < effort.seeds; ++seed) {
    Attempt& attempt = attempts.emplace_back();
    const auto counted = [&] {
      Counterexample input;
      try {
        input = property();
      } catch (const engine::Discard&) {
        RC_DISCARD("a precondition");
      }
      ++(attempt.smallest.empty() ? attempt.to_find : attempt.to_shrink);
      if (input) attempt.smallest = *input;
      return !input;
    };
    // Its size climbs over a whole run, so it gets runs of its default length, one after another.
    rc::detail::TestParams parameters;
    rc::detail::TestListenerAdapter silent;
    const int64_t runs = (effort.cases + parameters.maxSuccess - 1) / parameters.maxSuccess;
    for (int64_t run = 0; run < runs && attempt.smallest.empty(); ++run) {
      parameters.seed = (seed * runs) + run;
      rc::detail::checkTestable(counted, rc::detail::TestMetadata(), parameters, silent);
    }
  }
  return attempts;
}

}  // namespace sf::bench
