// The file that `python -m shapefuzz simt` reads.
#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cstdlib>

#include "fuzz/simt/runtime/api.h"

namespace sf::simt {

bool log_entry(std::string_view kind, std::string_view text) {
  static const char* const path = std::getenv("SHAPEFUZZ_SIMT_LOG");
  static const int file = path == nullptr ? -1 : ::open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
  if (file < 0) return false;
  // In one write, since processes share the file.
  const std::string entry = fmt::format("{} {}{}", kind, text, '\0');
  return ::write(file, entry.data(), entry.size()) == std::ssize(entry);
}

std::string current_test() {
  const char* test = std::getenv("PYTEST_CURRENT_TEST");
  const std::string_view text = test == nullptr ? "" : test;
  // Without its phase, such as " (call)".
  return std::string(text.substr(0, text.rfind(" (")));
}

}  // namespace sf::simt
