// The passing case whose dims are nearest to the minimum's, by the sum of their differences.
#pragma once

#include "fuzz/explain/dim_setter.h"
#include "fuzz/explain/rule.h"

namespace sf::explain {

/// Nothing if no pass stands up to a closer look. With a `rule`, it spends no call within that.
std::optional<engine::Case> nearest_pass(Trials& trials, DimSetter& setter, Executor& executor,
                                         const std::optional<Rule>& rule);

/// Its dims that differ from the minimum's: "H=32, W=32".
std::string differences_of(const Point& point, const Evidence& evidence);

/// Explanation::controls. A 0/0 needs the minimum's values, and a broadcast needs sizes above 1.
std::vector<engine::Node> controls_of(const Trials& trials,
                                      const std::optional<engine::Case>& nearest);

}  // namespace sf::explain
