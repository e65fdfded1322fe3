#include "fuzz/corpus/files.h"

#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>
#include <system_error>

namespace sf::runner {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view temporary_ending = ".unfinished";

/// The error number, or 0.
int write_all(const fs::path& path, std::string_view contents, bool durably) {
  std::FILE* file = std::fopen(path.c_str(), "wb");
  if (file == nullptr) return errno;
  int error = std::fwrite(contents.data(), 1, contents.size(), file) == contents.size() ? 0 : errno;
  if (durably && error == 0 && (std::fflush(file) != 0 || fsync(fileno(file)) != 0)) error = errno;
  if (std::fclose(file) != 0 && error == 0) error = errno;
  return error;
}

void replace(const fs::path& path, std::string_view contents, bool durably) {
  std::error_code error;
  // Renaming would replace a device, a pipe or a link, such as /dev/stdout, with a file.
  const fs::file_status existing = fs::symlink_status(path, error);
  const bool in_place = fs::exists(existing) && !fs::is_regular_file(existing);
  const fs::path written =
      in_place ? path : fs::path(fmt::format("{}.{}{}", path.string(), getpid(), temporary_ending));
  error.clear();
  if (path.has_parent_path()) fs::create_directories(path.parent_path(), error);
  if (!error)
    error.assign(write_all(written, contents, durably && !in_place), std::generic_category());
  if (!error && !in_place) fs::rename(written, path, error);
  if (!error) return;
  if (!in_place) std::remove(written.c_str());
  throw std::system_error(error, "cannot write " + path.string());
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

void write_file(const fs::path& path, std::string_view contents) { replace(path, contents, false); }

void write_file_durably(const fs::path& path, std::string_view contents) {
  replace(path, contents, true);
}

void remove_old_output(const fs::path& path) {
  std::error_code ignored;
  if (!fs::is_regular_file(path, ignored)) return;
  // Such as /dev/stdout, which may lead to a log.
  if (fs::is_symlink(path, ignored) && path.string().starts_with("/dev/")) return;
  if (fs::is_symlink(path, ignored) || !fs::remove(path, ignored))
    fs::resize_file(path, 0, ignored);
}

bool is_being_written(std::string_view name) { return name.ends_with(temporary_ending); }

void remove_abandoned_files(const fs::path& folder) {
  std::error_code error;
  for (fs::recursive_directory_iterator file(folder, error), end; !error && file != end;
       file.increment(error)) {
    const fs::path& path = file->path();
    if (!is_being_written(path.string())) continue;
    // A folder below may be a shard's, which another machine is writing.
    std::error_code ignored;
    if (fs::file_time_type::clock::now() - fs::last_write_time(path, ignored) >
        std::chrono::minutes(1)) {
      fs::remove(path, ignored);
    }
  }
}

}  // namespace sf::runner
