#include "fuzz/report/progress.h"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <utility>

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
  showing_ = showing_ && redraws_;
  on_progress("starting", 0);
}

void Progress::on_shrunk_to(std::string_view shapes) {
  shapes_ = shapes.empty() ? "" : ", now " + runner::printable(std::string(shapes));
  shapes_are_new_ = true;
}

void Progress::report_long_shrink(int64_t calls) {
  using namespace std::chrono_literals;
  const auto now = std::chrono::steady_clock::now();
  if (!next_line_) next_line_ = now + 2s;
  // After the first line, new shapes wait only so long that the lines can be read.
  const bool has_news = showing_ && shapes_are_new_ && now - last_shown_ >= 1s;
  if (now < *next_line_ && !has_news) return;
  next_line_ = now + 10s;
  last_shown_ = now;
  showing_ = true;
  shapes_are_new_ = false;
  std::fputs(fmt::format("shapefuzz: {}: shrinking a failure, {} so far{}\n", subject_,
                         counted(calls, "call"), shapes_)
                 .c_str(),
             stderr);
}

void Progress::on_progress(std::string_view activity, int64_t count) {
  const bool is_shrinking = activity == "shrinking";
  if (!redraws_) {
    if (is_shrinking) report_long_shrink(count);
    return;
  }
  const auto now = std::chrono::steady_clock::now();
  const bool has_news = std::exchange(shapes_are_new_, false);
  if (showing_ && !has_news && now - last_shown_ < std::chrono::milliseconds(100)) return;
  last_shown_ = now;
  showing_ = true;
  // A line that wraps could not be erased.
  winsize window{};
  const bool has_width = ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col > 1;
  const std::string line =
      fmt::format("{}: {} {}{}", subject_, activity, count, is_shrinking ? shapes_ : "");
  fmt::print(stderr, "\r{:.{}}\x1b[K", line, has_width ? window.ws_col - 1 : 79);
}

void Progress::clear() {
  if (showing_ && redraws_) std::fputs("\r\x1b[K", stderr);
  showing_ = false;
}

}  // namespace sf::report
