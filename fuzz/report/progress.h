// A line on standard error that says what the run is doing.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "fuzz/run/run.h"

namespace sf::report {

/// Where it cannot redraw a line, it prints only during a long shrink: when the shapes change, and
/// otherwise every few seconds.
class Progress : public runner::Listener {
 public:
  /// Inside another program, the terminal's last line is not ours to redraw.
  explicit Progress(bool may_redraw = true);
  ~Progress() override { clear(); }
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;

  void on_subject(size_t position, size_t total, const std::string& subject) override;
  void on_progress(std::string_view activity, int64_t count) override;
  void on_shrunk_to(std::string_view shapes) override;
  /// Before anything else is printed.
  void clear();

 private:
  void report_long_shrink(int64_t calls);

  bool redraws_;
  bool showing_ = false;
  std::string subject_;
  std::string shapes_;
  bool shapes_are_new_ = false;
  std::chrono::steady_clock::time_point last_shown_;
  std::optional<std::chrono::steady_clock::time_point> next_line_;
};

/// Whether the stream is a terminal that understands escape sequences.
bool is_terminal(int descriptor);

}  // namespace sf::report
