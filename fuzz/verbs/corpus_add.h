// The verb `corpus add`.
#pragma once

#include "fuzz/cli/invocation.h"

namespace sf::verbs {

void corpus_add(const cli::Invocation& invocation);

}  // namespace sf::verbs
