// The twin as an ordinary libFuzzer program, for one property: docs/nightly.md.
#pragma once

#include "fuzz/cli/program.h"

namespace sf::verbs {

/// Whether the program was given `--property=ID` and no verb, or is named `..._fuzzer`.
bool is_plain_libfuzzer_call(int argc, char** argv);

/// Throws if it cannot start, and otherwise does not return.
void run_plain_libfuzzer(int argc, char** argv, const cli::Program& program);

}  // namespace sf::verbs
