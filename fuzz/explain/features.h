// The numbers that a rule may compare.
#pragma once

#include "fuzz/explain/rule.h"

namespace sf::explain {

struct Evidence {
  std::vector<std::string> names;
  /// The minimal case comes first.
  std::vector<Point> failing;
  std::vector<Point> passing;
};

/// Each dim that varies, and small formulas of those that tell most about failing.
std::vector<Feature> features_for(const Evidence& evidence);

}  // namespace sf::explain
