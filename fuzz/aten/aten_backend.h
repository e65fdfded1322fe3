// LibTorch as the runner's backend.
#pragma once

#include "fuzz/runner/backend.h"

namespace sf::aten {

runner::Backend& backend();

}  // namespace sf::aten
