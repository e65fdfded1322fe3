// A worker process's life.
#pragma once

#include "fuzz/runner/board.h"
#include "fuzz/runner/settings.h"

namespace sf::runner {

/// Opens the device, replies with how that went, then answers requests until the socket closes.
/// `number` chooses among several GPUs.
[[noreturn]] void serve(int socket, int number, const Settings& settings, Seat& seat, Board& board);

}  // namespace sf::runner
