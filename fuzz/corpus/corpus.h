// Folders of case files. The rules for what is known are in this folder alone. Start reading at
// case_file.h, the stored form of a case; expectation.h gives a kept case's outcome its status, and
// known.h says which of a search's failures a known fault covers. working_corpus.h holds a fuzzer's
// inputs.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "fuzz/corpus/case_file.h"

namespace sf::runner {

using Corpus = std::vector<CaseFile>;

/// The file itself, or every `.json` file below the folder, also through links, in order of path.
/// Throws BadFile.
Corpus read_cases(const std::filesystem::path& path, const std::string& property = {});
/// Those of several folders, each file once.
Corpus read_corpus(const std::vector<std::string>& folders);

/// Hexadecimal digits that are the same for two files when property, fingerprint and case are.
std::string identity_of(const CaseFile& file);

/// Of the file that a finding has until it is shrunk.
inline constexpr const char* unshrunk_ending = ".unshrunk.json";

/// `out/findings/domain-target-identity.json`
std::filesystem::path finding_path(const std::filesystem::path& out, const CaseFile& file);
/// Whether a file has the name that `finding_path` gives the findings of this property's target.
bool is_named_for(const std::filesystem::path& finding, const std::string& property);

/// `corpus/domain/target/name.json`, where an empty name stands for `property-identity`.
std::filesystem::path corpus_path(const std::filesystem::path& corpus, const CaseFile& file,
                                  const std::string& name);

}  // namespace sf::runner
