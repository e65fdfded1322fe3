// libFuzzer as a driver: it chooses which inputs to keep, and we mutate them as case trees.
#pragma once

#include "fuzz/runner/settings.h"

namespace sf::drivers {

/// Runs until the job's `test` ends the process.
void run_libfuzzer(const runner::FuzzJob& job);

}  // namespace sf::drivers
