// What the searches of one run know of each other's findings.
#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "fuzz/workers/settings.h"

namespace sf::runner {

struct RunHistory {
  Seconds spent_shrinking{};
  /// The property that reported each exception, by a hash of its target, symptom and place.
  std::map<uint64_t, std::string> reported_under;
};

}  // namespace sf::runner
