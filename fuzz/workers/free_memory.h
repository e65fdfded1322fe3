// How much memory a worker could really take.
#pragma once

#include <cstdint>
#include <filesystem>

namespace sf::runner {

/// In bytes: the least of what the machine and each cgroup of this process have left, less a
/// reserve for everything else. `root` is where /proc and /sys are.
int64_t free_memory(const std::filesystem::path& root = "/");

}  // namespace sf::runner
