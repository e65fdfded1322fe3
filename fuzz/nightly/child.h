// Runs another program.
#pragma once

#include <cstdio>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

namespace sf::nightly {

struct Child {
  std::filesystem::path program;
  /// With the name that it is to call itself.
  std::vector<std::string> arguments;
  /// Takes what it prints; empty to leave that on the terminal.
  std::filesystem::path log;
};

/// An empty file for a child to write. It has no name on the disk, so a kill leaves nothing behind.
class ChildFile {
 public:
  ChildFile();
  std::string path() const;

 private:
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
};

/// Waits for it, and passes an interrupt on. It dies with this process. Returns its exit status,
/// or 128 and the signal that killed it.
int run_child(Child child);

}  // namespace sf::nightly
