#include "fuzz/record/folder.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>

#include <algorithm>
#include <chrono>
#include <thread>

#include "fuzz/corpus/corpus.h"
#include "fuzz/corpus/files.h"

namespace sf::record {
namespace {

namespace fs = std::filesystem;

/// In order, and without those that are still being written.
std::vector<fs::path> files_below(const fs::path& folder) {
  std::vector<fs::path> files;
  if (!fs::is_directory(folder)) return files;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
    if (entry.is_regular_file() && !runner::is_being_written(entry.path().string())) {
      files.push_back(entry.path());
    }
  }
  std::ranges::sort(files);
  return files;
}

}  // namespace

bool Folder::is(const Folder& other) const {
  std::error_code ignored;
  return fs::equivalent(path_, other.path_, ignored);
}

std::vector<fs::path> Folder::findings() const {
  std::vector<fs::path> files = files_below(path_ / "findings");
  std::erase_if(files, [](const fs::path& file) { return file.extension() != ".json"; });
  return files;
}

fs::path Folder::working_corpus(const std::string& property, const std::string& device) const {
  return fs::absolute(path_ / "fuzz" / (device == "cpu" ? property : property + "@" + device));
}

void Folder::lock() const {
  const fs::path file = path_ / "lock";
  std::error_code ignored;
  fs::create_directories(path_, ignored);
  const int descriptor = open(file.c_str(), O_RDWR | O_CREAT, 0666);
  const auto failed = [&] {
    return std::system_error(errno, std::generic_category(), "cannot lock " + file.string());
  };
  if (descriptor < 0) throw failed();
  // The workers of a run that was just killed take a moment to go.
  for (int attempt = 0; flock(descriptor, LOCK_EX | LOCK_NB) != 0; ++attempt) {
    if (errno != EWOULDBLOCK) throw failed();
    if (attempt == 40) {
      throw std::runtime_error(fmt::format(
          "another run is using {}; wait for it, or give another --out", path_.string()));
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
  }
  runner::remove_abandoned_files(path_);
}

std::vector<Part> Folder::parts() const {
  const fs::path file = path_ / "run.json";
  std::error_code ignored;
  return fs::exists(file, ignored) ? parse_parts(runner::read_file(file), file)
                                   : std::vector<Part>{};
}

void Folder::save(const std::vector<Part>& parts) const {
  runner::write_file_durably(path_ / "run.json", to_text(parts));
}

void Folder::add_to_history(const Part& part) const {
  if (part.night.empty()) return;
  Part brief = part;
  brief.results = {};
  brief.findings_run = {};
  for (const Result& result : part.results) {
    Result kept{.id = result.id, .device = result.device, .status = result.status};
    for (const Finding& finding : result.findings) {
      if (finding.known_as.empty()) kept.findings.push_back({.identity = finding.identity});
    }
    if (!kept.findings.empty()) brief.results.push_back(std::move(kept));
  }
  for (Lane& lane : brief.lanes) {
    lane.properties = {};
    if (!lane.coverage.empty()) lane.coverage = {lane.coverage.back()};
  }
  runner::write_file_durably(
      path_ / "nights" / fmt::format("{}.{}of{}.json", part.night, part.shard, part.shards),
      to_text({brief}));
}

std::vector<Part> Folder::history() const {
  std::vector<Part> all;
  for (const fs::path& file : files_below(path_ / "nights")) {
    if (file.extension() != ".json") continue;
    try {
      std::ranges::move(parse_parts(runner::read_file(file), file), std::back_inserter(all));
    } catch (const runner::BadFile&) {
    }
  }
  return all;
}

void Folder::take_files_of(const std::vector<Folder>& sources) const {
  std::set<fs::path> current;
  for (const Folder& source : sources) {
    for (const fs::path& file : source.findings()) current.insert(file.filename());
    if (is(source)) continue;
    for (const std::string_view name : {"findings", "retired", "nights", "fuzz"}) {
      for (const fs::path& file : files_below(source.path_ / name)) {
        const fs::path copy = path_ / file.lexically_relative(source.path_);
        // An input is named for its contents.
        if (name != "fuzz" || !fs::exists(copy)) runner::write_file(copy, runner::read_file(file));
      }
    }
  }
  for (const fs::path& file : findings()) {
    const bool is_outdated = fs::exists(path_ / "retired" / file.filename()) ||
                             file.string().ends_with(runner::unshrunk_ending);
    if (is_outdated && !current.contains(file.filename())) fs::remove(file);
  }
}

}  // namespace sf::record
