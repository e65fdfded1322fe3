#include "fuzz/workers/coverage.h"

#include <algorithm>
#include <array>

#include "fuzz/engine/hash.h"
#include "fuzz/property/backend.h"

namespace sf::runner {
namespace {

uint8_t magnitude_bit(uint8_t count) {
  constexpr std::array<uint8_t, 7> thresholds = {2, 3, 4, 8, 16, 32, 128};
  return 1U << (std::ranges::upper_bound(thresholds, count) - thresholds.begin());
}

auto setter_of(std::span<uint8_t> counters) {
  return [counters](uint64_t trait) { counters[trait % counters.size()] = 1; };
}

}  // namespace

TraitCounters::TraitCounters(const Fuzzer& fuzzer) : counters_(fuzzer.traits) {
  comparison_log = log_.get();
  current_backend().trace_kernels(setter_of(counters_));
}

void TraitCounters::end_case() {
  for (const Comparison& comparison : log_->all()) {
    if (!comparison.right_is_constant) {
      // Two small numbers are often equal by chance.
      if (comparison.has(equal) && comparison.closest[equal].left > 2)
        setter_of(counters_)(engine::combine(comparison.site, uint64_t{0}));
      continue;
    }
    const auto is_near = [&](Relation side) {
      const Operands operands = comparison.closest[side];
      return comparison.relations == 1 << side &&
             8 * operands.distance() <= std::abs(operands.right);
    };
    // Faults lie at boundaries: where some operand meets the constant, and none passes it.
    const bool meets = comparison.has(equal) && !(comparison.has(less) && comparison.has(greater));
    if (meets || is_near(less) || is_near(greater))
      setter_of(counters_)(engine::combine(comparison.site, comparison.relations));
  }
}

Coverage::Coverage(const Fuzzer& fuzzer)
    : branches_{fuzzer.branches, std::vector<uint8_t>(fuzzer.branches.size())},
      traits_{fuzzer.traits, std::vector<uint8_t>(fuzzer.traits.size())} {}

bool Coverage::add_last_input() {
  const bool has_new_branch = branches_.add();
  return traits_.add() || has_new_branch;
}

bool Coverage::Counters::add() {
  bool is_new = false;
  for_each_set(now, [&](size_t index) {
    const uint8_t bit = magnitude_bit(now[index]);
    reached += seen[index] == 0 ? 1 : 0;
    is_new = is_new || (seen[index] & bit) == 0;
    seen[index] |= bit;
  });
  return is_new;
}

}  // namespace sf::runner
