// The engine's parts, on a target that does nothing.
#include <benchmark/benchmark.h>

#include <shapefuzz/checks.h>

#include "fuzz/engine/bytes.h"
#include "fuzz/engine/order.h"
#include "fuzz/property/trial.h"

namespace sf {
namespace {

constexpr auto small_tensor = "x: f32[B,C]; B in 1..8; C in 1..8";
constexpr auto ragged_list = "xs: list[f32[3,~L], N]; k: int in 1..8; where k <= N";

Property with_empty_target(const char* signature) {
  return detail::given(signature, {.call = [](const detail::Call&) { return detail::Returned{}; }},
                       {});
}

void count(benchmark::State& state, double each, const char* what, double goal = 0) {
  state.counters["rate"] = {each, benchmark::Counter::kIsIterationInvariantRate};
  if (goal > 0) state.counters["goal"] = goal;
  state.SetLabel(what);
}

/// What a worker does for each case of a search.
void generate_and_check(benchmark::State& state, const char* signature, double goal) {
  const Property property = with_empty_target(signature);
  std::unique_ptr<detail::Trial> trial;
  const engine::Generator generator = runner::generator_of(property, trial);
  int64_t index = 0;
  for ([[maybe_unused]] auto iteration : state) {
    if (!engine::generate(generator, 0, index++, /*record=*/false) ||
        runner::judge(std::move(trial)).outcome != runner::Outcome::pass) {
      return state.SkipWithError("a case did not pass");
    }
  }
  count(state, 1, "cases", goal);
}

/// Times `step` on each of a few hundred recorded cases in turn.
template <class Step>
void on_recorded_cases(benchmark::State& state, const Step& step) {
  const Property property = with_empty_target(ragged_list);
  std::unique_ptr<detail::Trial> trial;
  const engine::Generator generator = runner::generator_of(property, trial);
  std::vector<engine::Case> cases;
  for (int64_t index = 0; cases.size() < 256; ++index) {
    if (auto item = engine::generate(generator, 0, index)) cases.push_back(*std::move(item));
  }
  size_t next = 0;
  for ([[maybe_unused]] auto iteration : state) {
    auto result = step(generator, cases[next++ % cases.size()]);
    benchmark::DoNotOptimize(result);
  }
  count(state, 1, "ragged lists");
}

void rebuild(benchmark::State& state) {
  on_recorded_cases(state, [](const auto& generator, const engine::Case& item) {
    return engine::repair(generator, item.tree);
  });
}

void weigh_and_hash(benchmark::State& state) {
  on_recorded_cases(state, [](const auto&, const engine::Case& item) {
    return std::pair(engine::complexity(item.tree), hash_of(item.tree));
  });
}

void send_and_receive(benchmark::State& state) {
  on_recorded_cases(state, [](const auto&, const engine::Case& item) {
    return engine::from_bytes<engine::Case>(engine::to_bytes(item));
  });
}

void fill(benchmark::State& state, engine::Pattern pattern) {
  const engine::Fill recipe{
      .shape = {256, 256}, .range = engine::Range::reals(-8, 8), .pattern = pattern};
  for ([[maybe_unused]] auto iteration : state) {
    auto values = engine::real_values(recipe);
    benchmark::DoNotOptimize(values);
  }
  count(state, 256 * 256, "elements");
}

BENCHMARK_CAPTURE(generate_and_check, small_tensor, small_tensor, 500'000);
BENCHMARK_CAPTURE(generate_and_check, any_matrix, "x: f32[B,C]", 0);
BENCHMARK_CAPTURE(generate_and_check, ragged_list, ragged_list, 0);
BENCHMARK(rebuild);
BENCHMARK(weigh_and_hash);
BENCHMARK(send_and_receive);
BENCHMARK_CAPTURE(fill, uniform, engine::Pattern::uniform);
BENCHMARK_CAPTURE(fill, eighths, engine::Pattern::eighths);
BENCHMARK_CAPTURE(fill, ramp, engine::Pattern::ramp);
BENCHMARK_CAPTURE(fill, edges, engine::Pattern::edges);

}  // namespace
}  // namespace sf
