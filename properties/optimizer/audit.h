// Checks a trace against the reference, one step at a time.
#pragma once

#include <cstdint>
#include <optional>

#include <shapefuzz/expect.h>

#include "properties/optimizer/program.h"

namespace sf::optimization {

struct Fault {
  int64_t parameter = 0;
  Mismatch mismatch;
};

/// The first thing that is wrong in the steps that `trace` holds. `program` is as it was before the
/// run. Each step is judged from the target's own values and gradients, so errors do not compound.
std::optional<Fault> audit(const Program& program, const Trace& trace);

}  // namespace sf::optimization
