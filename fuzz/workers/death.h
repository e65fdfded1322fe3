// The failure that a worker's death stands for.
#pragma once

#include <cstdint>
#include <string_view>

#include "fuzz/property/failure.h"
#include "fuzz/workers/settings.h"

namespace sf::runner {

/// From the status that `waitpid` gave and the end of the worker's output.
Failure read_death(int status, std::string_view output);

/// As much of the end of a worker's output as a finding shows.
std::string last_lines(std::string_view text);

/// Adds the end of the output, and the stack if Python's fault handler printed one.
Failure with_last_words(Failure failure, std::string_view output);

/// Whether it is a signal that a user, a scheduler or a machine short of memory sends.
bool may_come_from_outside(const Failure& failure);

Failure timed_out(Seconds limit);
Failure out_of_memory(int64_t limit);

}  // namespace sf::runner
