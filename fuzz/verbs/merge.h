// `merge DIR...`: joins the folders of shards, or of whole runs, in one.
#pragma once

#include "fuzz/cli/invocation.h"

namespace sf::verbs {

cli::ExitStatus merge(const cli::Invocation& invocation);

}  // namespace sf::verbs
