// The lists of faults: one JSON file for each domain, in this folder.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace sf::bench {

/// A one-line mistake: one expression of a correct target, and what a person wrote in its place.
struct Fault {
  std::string domain;
  /// "domain/name"
  std::string id;
  /// In the domain's folder of targets.
  std::string file;
  /// Text that the file holds once, and that holds `right` once. By default, `right` itself.
  std::string within;
  std::string right;
  std::string wrong;
};

std::vector<Fault> read_faults(const std::filesystem::path& folder);

}  // namespace sf::bench
