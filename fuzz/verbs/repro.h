// `repro`.
#pragma once

#include "fuzz/cli/invocation.h"

namespace sf::verbs {

void repro(const cli::Invocation& invocation);

}  // namespace sf::verbs
