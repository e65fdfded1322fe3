#include "properties/optimizer/contract.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <ranges>
#include <stdexcept>

#include <shapefuzz/device.h>
#include <shapefuzz/expect.h>

#include "properties/optimizer/generator.h"
#include "properties/optimizer/reference.h"

namespace sf::optimization {
namespace {

/// The program with `remake(array)` for all the memory that a run writes.
template <class Remake>
Program with_memory(Program program, const Remake& remake) {
  for (Parameter& parameter : program.parameters) {
    parameter.value = remake(parameter.value);
    if (parameter.gradient.defined()) parameter.gradient = remake(parameter.gradient);
    for (Array* buffer : parameter.state.all()) {
      if (buffer->defined()) *buffer = remake(*buffer);
    }
  }
  return program;
}

/// A schedule must work. Any other change of options may be refused, from its step on.
bool may_refuse(const Program& program, size_t step) {
  for (const Step& earlier : program.steps | std::views::take(step + 1)) {
    for (const Change& change : earlier.changes) {
      if (change.settings[0].option != Option::lr) return true;
    }
  }
  return false;
}

void matches_reference(const Program& program, const Target& target) {
  if (const auto fault = find_fault(program, run(program, target).trace)) {
    fail(fault->mismatch.label, fault->mismatch.message);
  }
}

// Strided and vectorised loops round differently, so two layouts agree through the reference.
void layout_independent(const Program& program, const Target& target) {
  const auto assume_right_if_contiguous = [&] {
    const Program plain = made_contiguous(program);
    const std::optional<Trace> trace = plain_trace(plain, target);
    assume(trace && !find_fault(plain, *trace));
  };
  Run strided;
  try {
    strided = run(program, target);
  } catch (const std::exception&) {
    assume_right_if_contiguous();
    throw;
  }
  expect_views_respected(strided.trained, program);
  if (const auto fault = find_fault(program, strided.trace)) {
    assume_right_if_contiguous();
    // A check for dense memory mends one of these faults and leaves the other.
    fail(has_gaps(program.parameters[fault->parameter]) ? "gaps" : "axis_order",
         fault->mismatch.message + "; right when all is contiguous");
  }
}

// Rounding compounds from step to step, so two devices too agree through the reference.
void matches_cpu(const Program& program, const Target& target) {
  const std::optional<Trace> want = on_cpu([&] { return plain_trace(program, target); });
  assume(want && !find_fault(program, *want));
  const Trace got = run(program, target).trace;
  if (got.size() != want->size()) {
    fail("on_device", fmt::format("took {} steps, and {} on the CPU", got.size(), want->size()));
  }
  if (const auto fault = find_fault(program, got)) {
    fail("on_device", fault->mismatch.message + "; right on the CPU");
  }
}

bool is_contiguous(const Program& program) {
  bool contiguous = true;
  with_memory(program, [&](const Array& array) {
    contiguous = contiguous && array.is_contiguous();
    return array;
  });
  return contiguous;
}

bool are_equal(const Observation& one, const Observation& other) {
  return std::ranges::equal(
      one.value_after.reals(), other.value_after.reals(),
      [](double a, double b) { return a == b || (std::isnan(a) && std::isnan(b)); });
}

// The same operations on the same values: nothing may differ, not even by rounding.
void resumes(const Program& program, const Target& target) {
  Program unbroken = program;
  for (Step& step : unbroken.steps) step.resume = false;
  const std::optional<Trace> want = plain_trace(unbroken, target);
  assume(want && want->size() == program.steps.size());
  const Trace got = run(program, target).trace;
  if (got.size() < want->size()) {
    fail("resume", fmt::format("refused step {}, which an unbroken run takes", got.size() + 1));
  }
  // But loading may give strided state other strides, and so other loops that round differently.
  if (!is_contiguous(program)) {
    if (const auto fault = find_fault(program, got)) {
      assume(!find_fault(unbroken, *want));
      fail("resume", fault->mismatch.message + "; right in an unbroken run");
    }
    return;
  }
  for (size_t step = 0; step < got.size(); ++step) {
    for (size_t index = 0; index < program.parameters.size(); ++index) {
      try {
        expect_equal("resume", got[step].at(index).value_after, (*want)[step][index].value_after);
      } catch (const Mismatch& difference) {
        // An unknown algorithm may be random, and then cannot be held to an earlier run.
        if (program.algorithm == Algorithm::other) {
          const std::optional<Trace> again = plain_trace(unbroken, target);
          assume(again && again->size() > step &&
                 are_equal((*again)[step][index], (*want)[step][index]));
        }
        fail(difference.label, fmt::format("after step {}, p{} is not as in an unbroken run: {}",
                                           step + 1, index, difference.message));
      }
    }
  }
}

void refuses_invalid(const InvalidProgram& invalid, const Target& target) {
  expect_refusal(name_of(invalid.flaw), invalid.what, [&] { run(invalid.program, target); });
}

}  // namespace

Program made_contiguous(const Program& program) {
  return with_memory(program, [](const Array& array) { return array.copy(); });
}

Run run(const Program& program, const Target& target) {
  Run result{.trained = with_memory(program, [](const Array& array) { return array.clone(); })};
  try {
    target.run(result.trained, result.trace);
  } catch (const std::exception&) {
    if (may_refuse(program, result.trace.size()) && refuses([] { throw; })) return result;
    throw;
  }
  if (result.trace.size() != program.steps.size()) {
    fail("steps", fmt::format("ran {} of {} steps", result.trace.size(), program.steps.size()));
  }
  return result;
}

std::optional<Trace> plain_trace(const Program& program, const Target& target) {
  try {
    return run(program, target).trace;
  } catch (const std::exception&) {
    return std::nullopt;
  }
}

void expect_views_respected(const Program& trained, const Program& before) {
  for (size_t index = 0; index < before.parameters.size(); ++index) {
    const auto check = [&](std::string_view part, const Array& now, const Array& then) {
      try {
        if (now.defined()) expect_unchanged_outside("outside_view", now, then);
      } catch (const Mismatch& write) {
        fail(write.label, fmt::format("{}p{}: {}", part, index, write.message));
      }
    };
    const Parameter& now = trained.parameters[index];
    const Parameter& then = before.parameters[index];
    check("", now.value, then.value);
    check("the gradient of ", now.gradient, then.gradient);
    for (size_t buffer = 0; buffer < now.state.all().size(); ++buffer) {
      check("the state of ", *now.state.all()[buffer], *then.state.all()[buffer]);
    }
  }
}

}  // namespace sf::optimization

namespace sf {

Contract optimizer(const optimization::Target& target) {
  using namespace optimization;
  Contract contract;
  const Supports& supports = target.supports;
  const bool has_reference = std::ranges::count(supports.algorithms, Algorithm::other) == 0;
  if (!has_reference && supports.algorithms.size() > 1) {
    throw std::invalid_argument("optimizer: the algorithm `other` must be the only one");
  }
  const auto programs = [&](Focus focus) {
    Supports drawn = supports;
    // Only a reference can judge a strided run that was resumed.
    if (!has_reference && focus == Focus::resume) drawn.layouts = false;
    return [=](Source& src) { return draw_program(src, drawn, focus); };
  };
  if (has_reference) {
    contract.add("matches_reference", programs(Focus::graph), matches_reference, target);
    contract.add_on_device("matches_cpu", programs(Focus::layout), matches_cpu, target);
  } else {
    contract.add("sound_steps", programs(Focus::graph), steps_are_sound, target);
  }
  if (supports.layouts) {
    contract.add("layout_independent", programs(Focus::layout),
                 has_reference ? layout_independent : same_in_any_layout, target, /*cost=*/2);
  }
  if (supports.resume)
    contract.add("resumes", programs(Focus::resume), resumes, target, /*cost=*/8);
  if (!supports.refuses.empty()) {
    contract.add(
        "refuses_invalid", [=](Source& src) { return draw_invalid_program(src, supports); },
        refuses_invalid, target);
  }
  return contract;
}

}  // namespace sf
