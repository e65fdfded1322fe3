// Shrinks failures that start with 10 million elements.
#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <span>

#include "fuzz/corpus/case_file.h"
#include "fuzz/engine/build.h"
#include "fuzz/engine/shrink.h"

namespace sf {
namespace {

using Fails = bool (*)(const Shape& shape, std::span<const float> values);

class LargeOracle final : public engine::Oracle {
 public:
  explicit LargeOracle(Fails fails) : fails_(fails) {}

  std::optional<engine::Case> rebuild(const engine::Node& draft, int64_t max_elements) override {
    const auto draw = [&](Source& src) {
      const Shape shape = {src.dim("B", 1, 64), src.dim("H", 1, 4096), src.dim("W", 1, 4096)};
      array_ = src.array("x", f32, shape);
    };
    return engine::repair(draw, draft, max_elements);
  }

  bool fails(const engine::Case& /*candidate*/) override {
    ++calls_;
    return fails_(array_.shape(), {reinterpret_cast<const float*>(array_.data()),
                                   static_cast<size_t>(array_.numel())});
  }

  std::optional<bool> fails_too(const engine::Case& other) override { return fails(other); }

  int64_t calls() const { return calls_; }

 private:
  Fails fails_;
  Array array_;
  int64_t calls_ = 0;
};

/// The shrink must end within 1% of `elements`, the fewest that can fail.
void shrink_large(benchmark::State& state, Fails fails, int64_t elements) {
  const engine::Node start =
      runner::parse_tree(R"({"B": 10, "H": 1000, "W": 1000, "x": {"fill": "uniform", "seed": 1}})");
  for ([[maybe_unused]] auto iteration : state) {
    LargeOracle oracle(fails);
    const auto found = oracle.rebuild(start, engine::max_case_elements);
    if (!found || !oracle.fails(*found)) return state.SkipWithError("the start does not fail");
    const int64_t left = complexity(engine::shrink(*found, oracle).tree).array_elements;
    state.SetLabel(fmt::format("shrinks, to {} elements in {} calls", left, oracle.calls()));
    if (left > elements * 101 / 100)
      return state.SkipWithError(fmt::format("{} elements are left", left));
  }
  state.counters["rate"] = {1, benchmark::Counter::kIsIterationInvariantRate};
  state.counters["goal"] = 0.1;
}

bool has_a_tail(const Shape& shape, std::span<const float> /*values*/) {
  return shape[1] > 500 && shape[2] % 32 == 8;
}

bool has_a_rare_value(const Shape& /*shape*/, std::span<const float> values) {
  return std::ranges::any_of(values, [](float value) { return value > 7.99999F; });
}

bool stays_large(const Shape& /*shape*/, std::span<const float> values) {
  return values.size() > (1 << 23);
}

bool has_a_large_sum(const Shape& /*shape*/, std::span<const float> values) {
  return std::accumulate(values.begin(), values.end(), 0.0,
                         [](double sum, float value) { return sum + (value * value); }) >= 0x1p26;
}

BENCHMARK_CAPTURE(shrink_large, shape, has_a_tail, 501 * 8);
BENCHMARK_CAPTURE(shrink_large, rare_value, has_a_rare_value, 1);
BENCHMARK_CAPTURE(shrink_large, large_sum, has_a_large_sum, 1 << 20);
BENCHMARK_CAPTURE(shrink_large, stays_large, stays_large, (1 << 23) + 1);

}  // namespace
}  // namespace sf
