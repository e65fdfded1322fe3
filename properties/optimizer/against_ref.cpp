// One optimizer against another. Each step starts from `ref`'s values, so rounding does not
// compound through the graph.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "properties/optimizer/contract.h"
#include "properties/optimizer/generator.h"
#include "properties/optimizer/reference.h"

namespace sf::optimization {
namespace {

double furthest_move(const Array& before, const Array& after) {
  const std::vector<double> from = before.reals();
  const std::vector<double> to = after.reals();
  double furthest = 0;
  for (size_t position = 0; position < from.size(); ++position) {
    const double move = std::abs(to[position] - from[position]);
    if (std::isfinite(move)) furthest = std::max(furthest, move);
  }
  return furthest;
}

double largest(const Array& array) {
  double most = 0;
  for (const double value : array.reals())
    most = std::isnan(value) ? HUGE_VAL : std::max(most, std::abs(value));
  return most;
}

}  // namespace

Program following(Program program, const Trace& trace) {
  for (size_t step = 1; step < program.steps.size(); ++step) {
    for (const Observation& seen : trace[step - 1])
      program.steps[step].start_values.push_back(seen.value_after);
  }
  return program;
}

// State carries the rounding of earlier steps, so the largest move so far is the measure.
void expect_same_steps(const Program& program, const Trace& got, const Trace& want,
                       const std::function<double(DType)>& share) {
  std::vector<double> moves(program.parameters.size());
  for (size_t step = 0; step < want.size(); ++step) {
    if (step == got.size())
      fail("steps", fmt::format("refused step {}, which ref takes", step + 1));
    for (size_t index = 0; index < moves.size(); ++index) {
      const Array& before =
          step == 0 ? program.parameters[index].value : want[step - 1][index].value_after;
      const Array& after = want[step][index].value_after;
      moves[index] = std::max(moves[index], furthest_move(before, after));
      const double epsilon = epsilon_of(after.dtype());
      try {
        expect_close(
            "step", got[step].at(index).value_after, after,
            Tolerance{.relative = 4 * epsilon,
                      .absolute = (share(after.dtype()) * moves[index]) + tiny_of(after.dtype())});
      } catch (const Mismatch& wrong) {
        fail(wrong.label, fmt::format("in step {}, p{}: {}", step + 1, index, wrong.message));
      }
    }
  }
}

// NaN equals NaN, so two optimizers that both write it would agree.
void expect_finite_steps(const Program& program, const Trace& trace) {
  // Squares and products of smaller values do not overflow.
  const auto is_large = [](const Array& array) {
    return array.defined() && largest(array) > (array.dtype() == f16 ? 100 : 1e6);
  };
  for (size_t step = 0; step < trace.size(); ++step) {
    if (std::ranges::any_of(trace[step], is_large, &Observation::gradient_before)) return;
    for (size_t index = 0; index < trace[step].size(); ++index) {
      try {
        expect_finite("finite", trace[step][index].value_after);
      } catch (const Mismatch& wrong) {
        // A known algorithm says where it may divide 0 by 0.
        if (program.algorithm != Algorithm::other && !find_fault(program, trace)) return;
        fail(wrong.label, fmt::format("in step {}, p{}: {}, since the gradients are finite",
                                      step + 1, index, wrong.message));
      }
    }
    if (std::ranges::any_of(trace[step], is_large, &Observation::value_after)) return;
  }
}

namespace {

void matches_ref(const Program& program, const Target& target, const Target& ref) {
  const std::optional<Trace> want = plain_trace(program, ref);
  if (!want || want->size() < program.steps.size()) {
    // That `ref` raises too does not excuse the target.
    expect_finite_steps(program, run(program, target).trace);
    assume(false);
  }
  const Program led = following(program, *want);
  const Run got = run(led, target);
  expect_views_respected(got.trained, program);
  // Where a step is ill-conditioned, two right optimizers differ. If `ref` follows a known
  // algorithm, that says exactly by how much.
  const bool follows_algorithm =
      program.algorithm != Algorithm::other && !find_fault(program, *want);
  if (!follows_algorithm || got.trace.size() != want->size() || find_fault(led, got.trace)) {
    expect_same_steps(program, got.trace, *want, [&](DType dtype) {
      return follows_algorithm ? 4 * epsilon_of(dtype) : std::sqrt(epsilon_of(dtype));
    });
  }
  expect_finite_steps(led, got.trace);
}

}  // namespace
}  // namespace sf::optimization

namespace sf {

Contract optimizer(const optimization::Target& target, const optimization::Target& ref) {
  using namespace optimization;
  Contract contract;
  const auto add = [&](const char* name, Focus focus, int64_t cost) {
    contract.add(
        name,
        [supports = target.supports, focus](Source& src) {
          return draw_program(src, supports, focus);
        },
        [](const Program& program, const std::pair<Target, Target>& both) {
          matches_ref(program, both.first, both.second);
        },
        std::pair(target, ref), cost);
  };
  add("matches_ref", Focus::graph, 2);
  if (target.supports.layouts) add("matches_ref_strided", Focus::layout, 2);
  if (target.supports.resume) add("matches_ref_resumed", Focus::resume, 8);
  return contract;
}

}  // namespace sf
