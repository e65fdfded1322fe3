// The command line, for a program's `main`.
#pragma once

#include "fuzz/cli/program.h"

namespace sf::verbs {

/// Returns the exit status.
int run(int argc, char** argv, const cli::Program& program);

}  // namespace sf::verbs
