// SIGINT and SIGTERM, which end a run early and with a report.
#pragma once

namespace sf::runner {

/// Thrown where a supervisor waits for a worker. Not a std::exception, since it is no error.
struct Interrupted {};

/// From now on, the two signals only set `was_interrupted`.
void catch_interrupts();
bool was_interrupted();

/// A scheduler signals the workers too, and that is no finding.
void ignore_interrupts();

}  // namespace sf::runner
