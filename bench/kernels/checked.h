// A result that is wrong is not worth timing.
#pragma once

#include <benchmark/benchmark.h>

#include <shapefuzz/expect.h>

namespace sf::bench {

/// Runs `check`, which uses the `expect_` functions, and then times `work` if it passed.
template <class Check, class Work>
void check_then_time(benchmark::State& state, const Check& check, const Work& work) {
  try {
    check();
  } catch (const Mismatch& mismatch) {
    state.SkipWithError(mismatch.label + ": " + mismatch.message);
    return;
  }
  for ([[maybe_unused]] const auto iteration : state) work();
}

}  // namespace sf::bench
