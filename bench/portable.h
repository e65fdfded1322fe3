// What differs between Google Benchmark 1.8 or later and Debian 12's 1.7.
#pragma once

#include <benchmark/benchmark.h>

#include <string>

namespace sf::bench {

template <class State = benchmark::State>
inline constexpr bool is_at_least_1_8 = requires(State& state) { state.SkipWithMessage(""); };

/// `with_unit` is in seconds, as "2s", or iterations, as "20x". 1.7 takes only plain seconds.
inline std::string min_time_flag(const char* with_unit, const char* plain_seconds) {
  return std::string("--benchmark_min_time=") + (is_at_least_1_8<> ? with_unit : plain_seconds);
}

template <class State>
void skip(State& state, const char* reason) {
  if constexpr (is_at_least_1_8<State>) {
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
