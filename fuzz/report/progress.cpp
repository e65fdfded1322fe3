#include "fuzz/report/progress.h"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

#include "fuzz/report/text.h"

namespace sf::report {

bool is_terminal(int descriptor) {
  const char* type = std::getenv("TERM");
  return isatty(descriptor) != 0 && (type == nullptr || std::string_view(type) != "dumb");
}

Progress::Progress() : enabled_(is_terminal(STDERR_FILENO)) {}

void Progress::begin(size_t position, size_t total, std::string_view subject) {
  subject_ = fmt::format("[{}/{}] {}", position + 1, total, printable(subject));
}

void Progress::update(std::string_view activity, int64_t count) {
  if (!enabled_) return;
  const auto now = std::chrono::steady_clock::now();
  if (showing_ && now - last_shown_ < std::chrono::milliseconds(100)) return;
  last_shown_ = now;
  showing_ = true;
  // A line that wraps could not be erased.
  winsize window{};
  const bool has_width = ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col > 1;
  const std::string line = fmt::format("{}: {} {}", subject_, activity, count);
  fmt::print(stderr, "\r{:.{}}\x1b[K", line, has_width ? window.ws_col - 1 : 79);
}

void Progress::clear() {
  if (showing_) std::fputs("\r\x1b[K", stderr);
  showing_ = false;
}

}  // namespace sf::report
