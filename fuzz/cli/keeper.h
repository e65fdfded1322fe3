// Saves findings as case files.
#pragma once

#include <exception>
#include <filesystem>
#include <string>

#include "fuzz/search/result.h"
#include "fuzz/workers/settings.h"

namespace sf::cli {

/// Starts the note of a finding that does not always recur.
inline constexpr std::string_view flaky_note = "Flaky";

class FileKeeper final : public runner::Keeper {
 public:
  FileKeeper(std::filesystem::path out, std::string device)
      : out_(std::move(out)), device_(std::move(device)) {}

  void keep(const std::string& property, runner::Finding& finding) override;
  void drop(const runner::Finding& finding) override;

  /// Throws the first error in writing. It waits until here so that the finding is at least seen.
  void throw_if_failed() const;

 private:
  std::filesystem::path out_;
  std::string device_;
  std::exception_ptr error_;
};

}  // namespace sf::cli
