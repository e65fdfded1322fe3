// Whole files, read and written.
#pragma once

#include <filesystem>
#include <stdexcept>
#include <string>
#include <string_view>

#include "fuzz/engine/text.h"

namespace sf::runner {

/// A file that is missing, unreadable or malformed. The message names it.
class BadFile : public std::runtime_error {
 public:
  explicit BadFile(std::string_view message)
      : std::runtime_error(engine::excerpt(message, engine::longest_message)) {}
};

/// Throws BadFile.
std::string read_file(const std::filesystem::path& path);

/// Makes the folders, and replaces the file in one step, so that it is never seen half written.
/// Throws std::system_error, which names the file.
void write_file(const std::filesystem::path& path, std::string_view contents);
/// The same, and it is on the disk before it replaces anything, in case the machine goes down.
void write_file_durably(const std::filesystem::path& path, std::string_view contents);

/// So that an earlier run's file cannot pass for this run's. A link stays, and its file is emptied.
/// A failure is left for the write that follows to report.
void remove_old_output(const std::filesystem::path& path);

/// Whether this is one of those temporary files, which a kill can leave behind.
bool is_being_written(std::string_view name);
/// Deletes those below the folder that are over a minute old.
void remove_abandoned_files(const std::filesystem::path& folder);

}  // namespace sf::runner
