// One line on a terminal's standard error that says what the run is doing.
#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>

namespace sf::report {

/// Prints nothing unless standard error is a terminal.
class Progress {
 public:
  Progress();
  ~Progress() { clear(); }
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;

  void begin(size_t position, size_t total, std::string_view subject);
  void update(std::string_view activity, int64_t count);
  /// Before anything else is printed.
  void clear();

 private:
  bool enabled_;
  bool showing_ = false;
  std::string subject_;
  std::chrono::steady_clock::time_point last_shown_;
};

/// Whether the stream is a terminal that understands escape sequences.
bool is_terminal(int descriptor);

}  // namespace sf::report
