// The verb `corpus add`.
#pragma once

#include "fuzz/cli/invocation.h"

namespace sf::cli {

void corpus_add(const Invocation& invocation);

}  // namespace sf::cli
