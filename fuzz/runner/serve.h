// The worker's side: the only place where generators and targets run.
#pragma once

#include "fuzz/runner/board.h"
#include "fuzz/runner/settings.h"

namespace sf::runner {

/// Opens the device, replies with how that went, then answers requests until the socket closes.
[[noreturn]] void serve(int socket, const Settings& settings, Seat& seat, Board& board);

/// Whether a sanitizer should print its whole report for the case now running.
bool wants_full_report();

/// Any bytes make a case: a stored tree is repaired, and other bytes seed a random one.
std::optional<engine::Case> case_from_fuzz_input(const engine::Generator& generator,
                                                 std::string_view input);

}  // namespace sf::runner
