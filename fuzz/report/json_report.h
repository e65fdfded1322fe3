// What `--json` writes: docs/formats.md.
#pragma once

#include <string>
#include <vector>

#include "fuzz/runner/result.h"
#include "fuzz/runner/settings.h"

namespace sf::report {

std::string json_report(const runner::Settings& settings,
                        const std::vector<runner::Result>& results);

}  // namespace sf::report
