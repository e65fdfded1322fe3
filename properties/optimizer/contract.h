// The optimizer contract, on arrays: docs/optimizer.md.
//
// Start with program.h, which says what a case is, and `optimizer` at the end of contract.cpp,
// which lists the properties. generator.h draws a program, a target runs it, and `find_fault` of
// reference.h judges the trace. laws.cpp and against_ref.cpp judge a rule that has no reference.
// train_step.h is a contract of its own, for a user's training step.
#pragma once

#include <functional>
#include <optional>

#include <shapefuzz/property.h>

#include "properties/optimizer/program.h"

namespace sf::optimization {

struct Target {
  /// Trains the program's arrays in place. It adds to the trace after every step, so that an
  /// exception leaves the steps before it to be checked.
  std::function<void(const Program&, Trace&)> run;
  Supports supports;
};

struct Run {
  /// A copy of the program, whose memory is as the target left it.
  Program trained;
  /// Short if the target refused a change of options.
  Trace trace;
};

/// In a copy of the program's memory.
Run run(const Program& program, const Target& target);
/// Nothing if the run raises. What is wrong with a plain run is for `matches_reference` to report.
std::optional<Trace> plain_trace(const Program& program, const Target& target);

/// Fails if memory outside a parameter, a gradient or a buffer was written.
void expect_views_respected(const Program& trained, const Program& before);

/// With contiguous copies of all the memory that a run writes.
Program made_contiguous(const Program& program);
/// Each step starts from the values that `trace` had reached, so that rounding does not compound.
Program following(Program program, const Trace& trace);

/// A parameter may differ by `share(dtype)` times its largest move so far.
void expect_same_steps(const Program& program, const Trace& got, const Trace& want,
                       const std::function<double(DType)>& share);
/// Until the gradients or the values are large enough to overflow.
void expect_finite_steps(const Program& program, const Trace& trace);

// What holds for any rule.
void steps_are_sound(const Program& program, const Target& target);
void same_in_any_layout(const Program& program, const Target& target);

}  // namespace sf::optimization

namespace sf {

Contract optimizer(const optimization::Target& target);
/// With another optimizer, `ref`, in the reference's place.
Contract optimizer(const optimization::Target& target, const optimization::Target& ref);

}  // namespace sf
