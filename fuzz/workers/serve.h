// A worker process's life.
#pragma once

#include "fuzz/workers/settings.h"
#include "fuzz/workers/shared_memory.h"

namespace sf::runner {

/// Opens the device, replies with how that went, then answers requests until the socket closes.
/// `number` chooses among several GPUs.
[[noreturn]] void serve(int socket, int number, const Settings& settings, WorkerState& state,
                        SharedOutcomes& outcomes);

}  // namespace sf::runner
