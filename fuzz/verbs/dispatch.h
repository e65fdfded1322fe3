// What each verb does.
#pragma once

#include "fuzz/cli/invocation.h"

namespace sf::verbs {

cli::ExitStatus run_verb(const cli::Invocation& invocation);

}  // namespace sf::verbs
