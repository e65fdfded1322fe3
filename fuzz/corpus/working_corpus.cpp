#include "fuzz/corpus/working_corpus.h"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "fuzz/corpus/files.h"
#include "fuzz/engine/hash.h"

namespace sf::runner {

namespace fs = std::filesystem;

void WorkingCorpus::scan() {
  std::vector<std::pair<uintmax_t, std::string>> found;
  std::error_code error;
  for (const fs::directory_entry& file : fs::directory_iterator(folder_, error)) {
    std::string name = file.path().filename();
    if (is_being_written(name) || !met_.insert(name).second) continue;
    const uintmax_t size = file.file_size(error);
    if (!error) found.emplace_back(size, std::move(name));
  }
  std::ranges::sort(found);
  for (auto& [size, name] : found) queue_.push_back(std::move(name));
}

std::optional<std::string> WorkingCorpus::next() {
  while (!queue_.empty()) {
    last_ = std::move(queue_.front());
    queue_.pop_front();
    try {
      return read_file(folder_ / last_);
    } catch (const BadFile&) {
      // Another process has removed it.
    }
  }
  return std::nullopt;
}

void WorkingCorpus::remove_last() const {
  std::error_code ignored;
  fs::remove(folder_ / last_, ignored);
}

void WorkingCorpus::add(std::string_view input) {
  const std::string name = fmt::format("{:016x}", engine::combine(0, input));
  if (met_.insert(name).second) write_file(folder_ / name, input);
}

void WorkingCorpus::remove(std::string_view input) {
  scan();
  while (const std::optional<std::string> stored = next()) {
    if (stored->size() > input.size()) break;
    if (*stored == input) remove_last();
  }
}

}  // namespace sf::runner
