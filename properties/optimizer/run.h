// Runs a program on a target, in a copy of its memory.
#pragma once

#include <optional>

#include "properties/optimizer/target.h"

namespace sf::optimization {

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

struct Run {
  /// A copy of the program, whose memory is as the target left it.
  Program trained;
  /// Short if the target refused a change of options.
  Trace trace;
};

Run run(const Program& program, const Target& target);
/// Nothing if the run raises. What is wrong with a plain run is for `matches_reference` to report.
std::optional<Trace> plain_trace(const Program& program, const Target& target);

/// Fails if memory outside a parameter, a gradient or a buffer was written.
void expect_views_respected(const Program& trained, const Program& before);

}  // namespace sf::optimization
