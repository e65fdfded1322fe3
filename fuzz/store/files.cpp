#include "fuzz/store/files.h"

#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>
#include <system_error>

namespace sf::store {
namespace {

namespace fs = std::filesystem;

/// The error number, or 0.
int write_all(const fs::path& path, std::string_view contents) {
  std::FILE* file = std::fopen(path.c_str(), "wb");
  if (file == nullptr) return errno;
  int error = std::fwrite(contents.data(), 1, contents.size(), file) == contents.size() ? 0 : errno;
  if (std::fclose(file) != 0 && error == 0) error = errno;
  return error;
}

}  // namespace

std::string read_file(const fs::path& path) {
  constexpr size_t max_size = size_t{64} << 20;
  const auto unreadable = [&] { return BadFile(path.string() + ": " + std::strerror(errno)); };
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rb"),
                                                             std::fclose);
  if (!file) throw unreadable();
  std::string contents;
  std::array<char, 1 << 14> block{};
  while (std::feof(file.get()) == 0) {
    contents.append(block.data(), std::fread(block.data(), 1, block.size(), file.get()));
    if (std::ferror(file.get()) != 0) throw unreadable();
    if (contents.size() > max_size) {
      throw BadFile(fmt::format("{}: larger than {} MiB", path.string(), max_size >> 20));
    }
  }
  return contents;
}

void write_file(const fs::path& path, std::string_view contents) {
  std::error_code error;
  // Renaming would replace a device, a pipe or a link, such as /dev/stdout, with a file.
  const fs::file_status existing = fs::symlink_status(path, error);
  const bool in_place = fs::exists(existing) && !fs::is_regular_file(existing);
  const fs::path written =
      in_place ? path : fs::path(fmt::format("{}.{}.tmp", path.string(), getpid()));
  error.clear();
  if (path.has_parent_path()) fs::create_directories(path.parent_path(), error);
  if (!error) error.assign(write_all(written, contents), std::generic_category());
  if (!error && !in_place) fs::rename(written, path, error);
  if (!error) return;
  if (!in_place) std::remove(written.c_str());
  throw std::system_error(error, "cannot write " + path.string());
}

}  // namespace sf::store
