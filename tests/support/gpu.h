// Whether a test that needs a GPU may skip itself.
#pragma once

#include <cstdlib>
#include <filesystem>

namespace sf::test {

/// It does not ask CUDA, to which a broken driver or build looks like a machine with no GPU.
inline bool machine_has_gpu() {
  // NOLINTNEXTLINE(bugprone-command-processor): a fixed command.
  return std::system("nvidia-smi -L 2>/dev/null | grep -q '^GPU [0-9]'") == 0 ||
         std::filesystem::exists("/dev/nvidiactl");
}

}  // namespace sf::test
