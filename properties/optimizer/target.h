// An optimizer of arrays, as the contract calls it.
#pragma once

#include <functional>

#include "properties/optimizer/program.h"

namespace sf::optimization {

struct Target {
  /// Trains the program's arrays in place. It adds to the trace after every step, so that an
  /// exception leaves the steps before it to be checked.
  std::function<void(const Program&, Trace&)> run;
  Supports supports;
};

}  // namespace sf::optimization
