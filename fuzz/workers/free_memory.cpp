#include "fuzz/workers/free_memory.h"

#include <algorithm>
#include <fstream>
#include <limits>
#include <optional>
#include <string>

namespace sf::runner {
namespace {

/// The number after `key` at the start of a line; or with no key, the file's only number.
std::optional<int64_t> read_amount(const std::filesystem::path& path, std::string_view key = {}) {
  std::ifstream file(path);
  for (std::string word; !key.empty() && file >> word && word != key;)
    file.ignore(std::numeric_limits<std::streamsize>::max(), '\n');
  int64_t amount = 0;
  return file >> amount ? std::optional(amount) : std::nullopt;
}

struct CgroupFiles {
  const char* mount;
  const char* limit;
  const char* usage;
  /// In memory.stat: the cached files that the system would drop first.
  const char* cache;
};

constexpr CgroupFiles cgroup_v1 = {"sys/fs/cgroup/memory", "memory.limit_in_bytes",
                                   "memory.usage_in_bytes", "total_inactive_file"};
constexpr CgroupFiles cgroup_v2 = {"sys/fs/cgroup", "memory.max", "memory.current",
                                   "inactive_file"};

/// Every ancestor's limit holds too. In a container, only the topmost may be visible.
int64_t free_in_cgroup(const std::filesystem::path& root, const CgroupFiles& files,
                       std::filesystem::path group) {
  int64_t least = INT64_MAX;
  for (group = group.relative_path();; group = group.parent_path()) {
    const std::filesystem::path folder = root / files.mount / group;
    if (const auto limit = read_amount(folder / files.limit)) {
      const int64_t used = read_amount(folder / files.usage).value_or(0) -
                           read_amount(folder / "memory.stat", files.cache).value_or(0);
      least = std::min(least, *limit - std::max<int64_t>(used, 0));
    }
    if (group.empty()) return least;
  }
}

}  // namespace

int64_t free_memory(const std::filesystem::path& root) {
  constexpr int64_t reserve = int64_t{256} << 20;
  const std::optional<int64_t> kilobytes = read_amount(root / "proc/meminfo", "MemAvailable:");
  int64_t least = kilobytes ? *kilobytes * 1024 : INT64_MAX;
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string number, controllers, path; std::getline(groups, number, ':') &&
                                              std::getline(groups, controllers, ':') &&
                                              std::getline(groups, path);) {
    if (!controllers.empty() && controllers.find("memory") == std::string::npos) continue;
    least =
        std::min(least, free_in_cgroup(root, controllers.empty() ? cgroup_v2 : cgroup_v1, path));
  }
  return std::max(least, reserve) - reserve;
}

}  // namespace sf::runner
