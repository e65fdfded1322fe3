#include "fuzz/report/progress.h"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

#include "fuzz/corpus/escape.h"
#include "fuzz/report/text.h"

namespace sf::report {

bool is_terminal(int descriptor) {
  const char* type = std::getenv("TERM");
  return isatty(descriptor) != 0 && (type == nullptr || std::string_view(type) != "dumb");
}

Progress::Progress(bool may_redraw) : redraws_(may_redraw && is_terminal(STDERR_FILENO)) {}

void Progress::on_subject(size_t position, size_t total, const std::string& subject) {
  subject_ = fmt::format("[{}/{}] {}", position + 1, total, runner::printable(subject));
  next_line_.reset();
  on_progress("starting", 0);
}

void Progress::report_long_shrink(int64_t calls) {
  const auto now = std::chrono::steady_clock::now();
  if (!next_line_) next_line_ = now + std::chrono::seconds(2);
  if (now < *next_line_) return;
  next_line_ = now + std::chrono::seconds(10);
  std::fputs(fmt::format("shapefuzz: {}: shrinking a failure, {} so far\n", subject_,
                         counted(calls, "call"))
                 .c_str(),
             stderr);
}

void Progress::on_progress(std::string_view activity, int64_t count) {
  if (!redraws_) {
    if (activity == "shrinking") report_long_shrink(count);
    return;
  }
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
