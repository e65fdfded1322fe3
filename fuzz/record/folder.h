// A run's folder: docs/formats.md.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "fuzz/record/part.h"

namespace sf::record {

/// Reading throws runner::BadFile, and writing std::system_error. Both name the file.
class Folder {
 public:
  explicit Folder(std::filesystem::path path) : path_(std::move(path)) {}

  const std::filesystem::path& path() const { return path_; }
  bool is(const Folder& other) const;
  /// The case files in `findings`, in order.
  std::vector<std::filesystem::path> findings() const;
  std::filesystem::path working_corpus(const std::string& property,
                                       const std::string& device) const;

  /// Keeps other nightly runs and merges out, until this process and its children have ended.
  /// Throws std::runtime_error if one is there.
  void lock() const;

  /// The parts of its last run; none if it has had no run.
  std::vector<Part> parts() const;
  void save(const std::vector<Part>& parts) const;

  /// What later reports need of a part of a night: its coverage, ratios and new findings.
  void add_to_history(const Part& part) const;
  /// Without the files that cannot be read, which would otherwise stop every night to come.
  std::vector<Part> history() const;

  /// Copies the findings, working corpora and history of other folders. Its own copies of findings
  /// that they have since retired or shrunk go.
  void take_files_of(const std::vector<Folder>& sources) const;

 private:
  std::filesystem::path path_;
};

}  // namespace sf::record
