// What each verb does.
#pragma once

#include <string>
#include <vector>

#include "fuzz/cli/options.h"
#include "fuzz/cli/session.h"

namespace sf::cli {

struct Invocation {
  Options options;
  /// `--corpus`, or the program's own.
  std::string corpus;
  /// As `main` got them.
  char** argv = nullptr;
};

ExitStatus run_verb(const Invocation& invocation);

}  // namespace sf::cli
