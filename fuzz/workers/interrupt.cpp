#include "fuzz/workers/interrupt.h"

#include <csignal>
#include <initializer_list>

namespace sf::runner {
namespace {

volatile std::sig_atomic_t interrupted = 0;

void handle_with(void (*handler)(int)) {
  for (const int signal : {SIGINT, SIGTERM}) std::signal(signal, handler);
}

}  // namespace

void catch_interrupts() {
  handle_with([](int) { interrupted = 1; });
}

bool was_interrupted() { return interrupted != 0; }

void ignore_interrupts() { handle_with(SIG_IGN); }

}  // namespace sf::runner
