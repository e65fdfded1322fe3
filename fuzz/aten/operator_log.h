// The operators of one case, in enough detail to blame one.
#pragma once

#include <vector>

#include "fuzz/explain/operators.h"

namespace sf::aten {

/// From now on, keeps each operator that this thread calls, without those that it calls in turn.
void start_operator_log();
/// Stops, and gives them.
std::vector<explain::OperatorCall> take_operator_log();

}  // namespace sf::aten
