// LibTorch as the runner's backend.
#pragma once

#include "fuzz/property/backend.h"

namespace sf::aten {

runner::Backend& backend();

}  // namespace sf::aten
