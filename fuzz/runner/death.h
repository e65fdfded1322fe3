// The failure that a worker's death stands for.
#pragma once

#include <cstdint>
#include <string_view>

#include "fuzz/runner/failure.h"
#include "fuzz/runner/settings.h"

namespace sf::runner {

/// From the status that `waitpid` gave and the end of the worker's output.
Failure read_death(int status, std::string_view output);

/// As much of the end of a worker's output as a finding shows.
std::string last_lines(std::string_view text);

Failure timed_out(Seconds limit);
Failure out_of_memory(int64_t limit);

}  // namespace sf::runner
