// The simplest rule that fits the evidence.
#pragma once

#include <optional>

#include "fuzz/explain/features.h"

namespace sf::explain {

/// It holds for every failing case and for no passing one. Nothing if no short rule does.
std::optional<Rule> learn(const Evidence& evidence);

}  // namespace sf::explain
