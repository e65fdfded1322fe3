// Case files: docs/formats.md.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "fuzz/engine/node.h"

namespace sf::runner {

inline constexpr int format_version = 1;

/// An empty string is a field that the file leaves out.
struct CaseFile {
  /// Where it was read from.
  std::string path;
  std::string property;
  bool expects_failure = false;
  std::string fingerprint;
  std::string statement;
  std::string when;
  std::vector<std::string> requirements;
  std::string digest;
  std::string note;
  /// In plain form.
  engine::Node tree;
  /// In place of the tree, for a crash file of libFuzzer's.
  std::optional<std::string> fuzz_input;

  /// The one that it requires; empty if it runs on any.
  std::string device() const;
};

/// Whether it ends in `.json`, in either case.
bool has_case_file_name(const std::filesystem::path& path);

/// Both throw BadFile, which names the file, the place in it and the cause.
CaseFile parse_case_file(std::string_view text, const std::string& path);
/// It also reads a crash file of libFuzzer's. One that does not name its property is taken to be of
/// `property`.
CaseFile read_case_file(const std::filesystem::path& path, const std::string& property = {});

std::string to_text(const CaseFile& file);

/// A plain tree as JSON, on one line if it fits.
std::string tree_text(const engine::Node& plain);
/// The reverse. Throws engine::CaseError.
engine::Node parse_tree(std::string_view json);

}  // namespace sf::runner
