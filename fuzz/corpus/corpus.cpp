#include "fuzz/corpus/corpus.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "fuzz/corpus/files.h"
#include "fuzz/engine/hash.h"

namespace sf::runner {

namespace fs = std::filesystem;

namespace {

/// `seen` holds the real paths that have been met, since links may lead to one twice, or in a
/// circle.
void add_case_paths(const fs::path& folder, std::set<fs::path>& seen,
                    std::vector<fs::path>& paths) {
  std::vector<fs::directory_entry> entries(fs::directory_iterator(folder), {});
  std::ranges::sort(entries, {},
                    [](const auto& one) { return std::pair(one.is_symlink(), one.path()); });
  for (const fs::directory_entry& entry : entries) {
    // Editors and macOS leave hidden files of the same ending, such as ._case.json.
    if (entry.path().filename().string().starts_with('.') && !entry.is_directory()) continue;
    if (!entry.exists()) {
      throw BadFile(entry.path().string() + ": this link leads nowhere, and may stand for cases");
    }
    const bool may_hold_cases = entry.is_directory() || has_case_file_name(entry.path());
    if (!may_hold_cases || !seen.insert(fs::canonical(entry)).second) continue;
    entry.is_directory() ? add_case_paths(entry, seen, paths) : paths.push_back(entry);
  }
}

std::string start_of_findings(const std::string& property) {
  std::string target = property.substr(0, property.rfind('/') + 1);
  std::ranges::replace(target, '/', '-');
  return target;
}

}  // namespace

Corpus read_corpus(const std::vector<std::string>& folders) {
  std::set<fs::path> seen;
  std::vector<fs::path> paths;
  try {
    for (const std::string& folder : folders) {
      if (seen.insert(fs::canonical(folder)).second) add_case_paths(folder, seen, paths);
    }
  } catch (const fs::filesystem_error& error) {
    throw BadFile(fmt::format("{}: {}", error.path1().string(), error.code().message()));
  }
  std::ranges::sort(paths);
  Corpus files;
  for (const fs::path& path : paths) files.push_back(read_case_file(path));
  return files;
}

Corpus read_cases(const fs::path& path, const std::string& property) {
  if (std::error_code ignored; fs::is_directory(path, ignored)) return read_corpus({path});
  // A list in braces would copy it.
  Corpus files;
  files.push_back(read_case_file(path, property));
  return files;
}

std::string identity_of(const CaseFile& file) {
  using engine::combine;
  const uint64_t hash =
      combine(combine(combine(0, file.property), file.fingerprint), tree_text(file.tree));
  return fmt::format("{:08x}", hash >> 32);
}

fs::path finding_path(const fs::path& out, const CaseFile& file) {
  return out / "findings" / (start_of_findings(file.property) + identity_of(file) + ".json");
}

bool is_named_for(const fs::path& finding, const std::string& property) {
  return finding.filename().string().starts_with(start_of_findings(property));
}

fs::path corpus_path(const fs::path& corpus, const CaseFile& file, const std::string& name) {
  const fs::path id = file.property;
  const std::string stem = name.empty() ? id.filename().string() + "-" + identity_of(file) : name;
  return corpus / id.parent_path() / (stem + ".json");
}

}  // namespace sf::runner
