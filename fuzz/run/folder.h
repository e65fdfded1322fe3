// A run's folder: docs/formats.md.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "fuzz/property/device.h"
#include "fuzz/run/record.h"

namespace sf::runner {

/// Reading throws BadFile, and writing std::system_error. Both name the file.
class Folder {
 public:
  explicit Folder(std::filesystem::path path) : path_(std::move(path)) {}

  const std::filesystem::path& path() const { return path_; }
  bool is(const Folder& other) const;
  /// The case files in `findings`, in order.
  std::vector<std::filesystem::path> findings() const;
  std::filesystem::path working_corpus(const std::string& property, const Device& device) const;

  /// Keeps other nightly runs and merges out, until this process and its children have ended.
  /// Throws std::runtime_error if one is there.
  void lock() const;

  /// The records of its last run; none if it has had no run.
  Records records() const;
  void save(const Records& records) const;

  /// Saves the record of a `check`, a `fuzz` or a sharded `replay` beside those of other runs that
  /// it must not replace: its other shards, runs that went on beside it, and findings of properties
  /// that it does not search. Throws InputError if the folder is a night's.
  void save_among_others(RunRecord record) const;

  /// An `incomplete` result for each new finding here that none of the records has run, so that
  /// none drops out of a report. Nothing unless one of them is a night's.
  std::vector<Result> findings_not_run(const Records& records) const;

  /// What later reports need of a record of a night: its coverage, ratios and new findings.
  void add_to_history(const RunRecord& record) const;
  /// Without the files that cannot be read, which would otherwise stop every night to come.
  Records history() const;

  /// Copies the findings, working corpora and history of other folders. Its own copies of findings
  /// that they have since retired or shrunk go.
  void take_files_of(const std::vector<Folder>& sources) const;

 private:
  std::filesystem::path path_;
};

}  // namespace sf::runner
