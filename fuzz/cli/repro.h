// `repro`.
#pragma once

#include "fuzz/cli/invocation.h"

namespace sf::cli {

void repro(const Invocation& invocation);

}  // namespace sf::cli
