// libFuzzer as a driver: it chooses which inputs to keep, and we mutate them as case trees.
#pragma once

#include "fuzz/workers/fuzzer.h"

namespace sf::drivers {

const runner::Fuzzer& libfuzzer();

}  // namespace sf::drivers
