// `check` and `fuzz`.
#pragma once

#include "fuzz/cli/invocation.h"
#include "fuzz/record/part.h"

namespace sf::verbs {

/// Adds a result to `part` for each property of this shard.
void search(const cli::Invocation& invocation, record::Part& part);

}  // namespace sf::verbs
