// Folders of case files.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "fuzz/corpus/case_file.h"

namespace sf::runner {

/// The file itself, or every `.json` file below the folder, in order of path. Throws BadFile.
std::vector<CaseFile> read_cases(const std::filesystem::path& path,
                                 const std::string& property = {});

/// Hexadecimal digits that are the same for two files when property, fingerprint and case are.
std::string identity_of(const CaseFile& file);

/// Of the file that a finding has until it is shrunk.
inline constexpr const char* unshrunk_ending = ".unshrunk.json";

/// `out/findings/domain-target-identity.json`
std::filesystem::path finding_path(const std::filesystem::path& out, const CaseFile& file);
/// `corpus/domain/target/name.json`, where an empty name stands for `property-identity`.
std::filesystem::path corpus_path(const std::filesystem::path& corpus, const CaseFile& file,
                                  const std::string& name);

}  // namespace sf::runner
