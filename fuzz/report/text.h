// Results as text for a person.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "fuzz/corpus/escape.h"
#include "fuzz/search/result.h"

namespace sf::report {

struct TextStyle {
  bool colour = false;
  /// The shell words that started the program, and options that a replay needs beside the finding's
  /// own. No program for a search inside a test, which replays its findings by itself.
  std::string program = "shapefuzz";
  std::string replay_options;
};

/// Writes the results of one run. A known fault that several properties share, by its file or by
/// its cause, `when` and note, is written whole once and then as a single line. So is a new finding
/// that they share by its origin.
class ResultWriter {
 public:
  explicit ResultWriter(TextStyle style) : style_(std::move(style)) {}
  std::string text(const runner::Result& result);

 private:
  TextStyle style_;
  /// The property under which each known fault, and each origin, was first written.
  std::map<std::string, std::string> first_written_;
};

/// The closing lines. `unit` is what a result stands for: "property" or "case".
std::string summary_text(const std::vector<runner::Result>& results, std::string_view unit,
                         double seconds);

using runner::counted;
using runner::Rows;

std::string table_text(const Rows& rows);

}  // namespace sf::report
