// Results as text for a person.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "fuzz/runner/result.h"

namespace sf::report {

struct TextStyle {
  bool colour = false;
  /// How the user started the program, and the options that a replay needs as well.
  std::string program = "shapefuzz";
  std::string replay_options;
};

std::string result_text(const runner::Result& result, const TextStyle& style);

/// The closing lines. `unit` is what a result stands for: "property" or "case".
std::string summary_text(const std::vector<runner::Result>& results, std::string_view unit,
                         double seconds);

/// Control characters become escapes, so that no message can command the terminal.
std::string printable(std::string_view text);
/// As one word of a POSIX shell.
std::string shell_word(std::string_view text);

}  // namespace sf::report
