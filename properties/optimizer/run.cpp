#include "properties/optimizer/run.h"

#include <fmt/format.h>

#include <ranges>

#include <shapefuzz/expect.h>

namespace sf::optimization {
namespace {

/// A schedule must work. Any other change of options may be refused, from its step on.
bool may_refuse(const Program& program, size_t step) {
  for (const Step& earlier : program.steps | std::views::take(step + 1)) {
    for (const Change& change : earlier.changes) {
      if (change.settings[0].option != Option::lr) return true;
    }
  }
  return false;
}

}  // namespace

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
