#include "fuzz/corpus/corpus.h"

#include <fmt/format.h>

#include <algorithm>

#include "fuzz/corpus/files.h"
#include "fuzz/engine/hash.h"

namespace sf::runner {

namespace fs = std::filesystem;

std::vector<CaseFile> read_cases(const fs::path& path, const std::string& property) {
  std::vector<CaseFile> files;
  std::vector<fs::path> paths;
  try {
    if (!fs::is_directory(path)) {
      // A list in braces would copy it.
      files.push_back(read_case_file(path, property));
      return files;
    }
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(path)) {
      // Editors and macOS leave hidden files of the same ending, such as ._case.json.
      const bool is_hidden = entry.path().filename().string().starts_with('.');
      if (has_case_file_name(entry.path()) && !is_hidden && !entry.is_directory()) {
        paths.push_back(entry.path());
      }
    }
  } catch (const fs::filesystem_error& error) {
    throw BadFile(fmt::format("{}: {}", path.string(), error.code().message()));
  }
  std::ranges::sort(paths);
  files.reserve(paths.size());
  for (const fs::path& file : paths) files.push_back(read_case_file(file));
  return files;
}

std::string identity_of(const CaseFile& file) {
  using engine::combine;
  const uint64_t hash =
      combine(combine(combine(0, file.property), file.fingerprint), tree_text(file.tree));
  return fmt::format("{:08x}", hash >> 32);
}

fs::path finding_path(const fs::path& out, const CaseFile& file) {
  std::string target = fs::path(file.property).parent_path().string();
  std::ranges::replace(target, '/', '-');
  return out / "findings" / fmt::format("{}-{}.json", target, identity_of(file));
}

fs::path corpus_path(const fs::path& corpus, const CaseFile& file, const std::string& name) {
  const fs::path id = file.property;
  const std::string stem = name.empty() ? id.filename().string() + "-" + identity_of(file) : name;
  return corpus / id.parent_path() / (stem + ".json");
}

}  // namespace sf::runner
