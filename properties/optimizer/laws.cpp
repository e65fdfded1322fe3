// What holds for any update rule, and so for an optimizer that has no reference.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <random>

#include <shapefuzz/expect.h>

#include "properties/optimizer/contract.h"
#include "properties/optimizer/generator.h"

namespace sf::optimization {
namespace {

/// A rule may work in bf16 whatever its parameters are, as Muon does, and two layouts then round
/// that differently. A fault of layout is far larger: it moves the wrong element, or none.
double layout_share() { return std::sqrt(epsilon_of(bf16)); }

/// One that had a gradient once may go on moving, as under Lookahead.
void expect_untouched_stay(const Program& program, const Trace& trace) {
  for (size_t index = 0; index < program.parameters.size(); ++index) {
    const auto group = std::ranges::find_if(program.groups, [&](const Group& one) {
      return std::ranges::count(one.parameters, static_cast<int64_t>(index)) > 0;
    });
    const Array& start = program.parameters[index].value;
    for (int64_t step = 0; step < std::ssize(trace); ++step) {
      const Observation& seen = trace[step].at(index);
      const bool is_held = group != program.groups.end() && is_present(*group, step);
      if (is_held && seen.gradient_before.defined()) break;
      try {
        // A mean of equal values may round, once a step.
        expect_close(
            "stray_move", seen.value_after, start,
            Tolerance{.relative = epsilon_of(start.dtype()) * static_cast<double>(step + 2)});
      } catch (const Mismatch& move) {
        fail(move.label,
             fmt::format("in step {}, p{} moved although it {}: {}", step + 1, index,
                         is_held ? "never had a gradient" : "is in no group yet", move.message));
      }
    }
  }
}

/// With other random numbers, and each gradient off by about one rounding of bf16.
Program nudged(Program program, int64_t seed) {
  program.seed = seed;
  std::mt19937_64 chance(seed);
  for (Step& step : program.steps) {
    for (Pass& pass : step.passes) {
      for (Array& weights : pass.weights) {
        std::vector<double> values = weights.reals();
        for (double& value : values) {
          value *= 1 + (epsilon_of(bf16) * ((static_cast<double>(chance()) * 0x1p-63) - 1));
        }
        weights = Array::from_reals(weights.dtype(), weights.shape(), values);
      }
    }
  }
  return program;
}

/// A sign or an eigenvector can turn on the last digit, and then any two runs differ.
void assume_well_conditioned(const Program& plain, const Trace& want, const Target& target) {
  constexpr int64_t tries = 12;
  for (int64_t seed = 1; seed <= tries; ++seed) {
    const std::optional<Trace> near = plain_trace(nudged(following(plain, want), seed), target);
    assume(near.has_value());
    try {
      expect_same_steps(plain, *near, want, [](DType) { return layout_share() / 2; });
    } catch (const Mismatch&) {
      assume(false);
    }
  }
}

}  // namespace

void steps_are_sound(const Program& program, const Target& target) {
  const Trace trace = run(program, target).trace;
  expect_untouched_stay(program, trace);
  expect_finite_steps(program, trace);
}

void same_in_any_layout(const Program& program, const Target& target) {
  const Program plain = made_contiguous(program);
  const std::optional<Trace> want = plain_trace(plain, target);
  assume(want && want->size() == program.steps.size());
  const Run strided = run(following(program, *want), target);
  expect_views_respected(strided.trained, program);
  try {
    expect_same_steps(program, strided.trace, *want, [](DType) { return layout_share(); });
  } catch (const Mismatch& wrong) {
    assume_well_conditioned(plain, *want, target);
    fail(std::ranges::any_of(program.parameters, has_gaps) ? "gaps" : "axis_order",
         wrong.message + ", as when all is contiguous");
  }
}

}  // namespace sf::optimization
