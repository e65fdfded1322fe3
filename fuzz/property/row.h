// One line of a finding.
#pragma once

#include <string>

namespace sf::runner {

struct Row {
  std::string name;
  /// Such as "f32[B=1, L=2]"; empty in a row of text.
  std::string type;
  /// It may have several lines.
  std::string text;
};

}  // namespace sf::runner
