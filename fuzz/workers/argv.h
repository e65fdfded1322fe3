// A command line as `execv` and a C `main` take it.
#pragma once

#include <string>
#include <vector>

namespace sf::runner {

/// Pointers into `words`, and then a null one.
inline std::vector<char*> argv_of(std::vector<std::string>& words) {
  std::vector<char*> argv;
  argv.reserve(words.size() + 1);
  for (std::string& word : words) argv.push_back(word.data());
  argv.push_back(nullptr);
  return argv;
}

}  // namespace sf::runner
