// Skipped runs in Google Benchmark 1.8 and later, and in Debian 12's 1.7, which has only errors.
#pragma once

#include <string>

namespace sf::bench {

template <class State>
void skip(State& state, const char* reason) {
  if constexpr (requires { state.SkipWithMessage(reason); }) {
    state.SkipWithMessage(reason);
  } else {
    state.SkipWithError(reason);
  }
}

/// The reason or the error; empty if the run took place.
template <class Run>
std::string why_skipped(const Run& run) {
  if constexpr (requires { run.skip_message; }) {
    return run.skip_message;
  } else {
    return run.error_message;
  }
}

}  // namespace sf::bench
