#include "fuzz/run/folder.h"

#include <dirent.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>

#include <algorithm>
#include <chrono>
#include <thread>

#include "fuzz/corpus/corpus.h"
#include "fuzz/corpus/files.h"

namespace sf::runner {
namespace {

namespace fs = std::filesystem;

/// In order, and without those that are still being written.
std::vector<fs::path> files_below(const fs::path& folder) {
  std::vector<fs::path> files;
  if (!fs::is_directory(folder)) return files;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
    if (entry.is_regular_file() && !is_being_written(entry.path().string())) {
      files.push_back(entry.path());
    }
  }
  std::ranges::sort(files);
  return files;
}

/// Whether anything of `other` still matters beside `newer`. It drops the rest.
bool keep_beside(RunRecord& other, const RunRecord& newer) {
  const bool is_same_command =
      other.verb == newer.verb && other.command == newer.command && other.shards == newer.shards;
  if (other.merged ||
      (is_same_command && other.shard == newer.shard && other.started == newer.started))
    return false;
  // Yesterday's shard must not stand in for one that never started today.
  const bool is_other_shard = is_same_command && other.shard != newer.shard &&
                              newer.started - other.saved < longest_pause.count();
  if (is_other_shard || other.saved >= newer.started) return true;

  std::erase_if(other.results, [&](const Result& result) {
    const auto searches_it = [&](const DeviceWork& work) {
      return work.device == result.device && std::ranges::count(work.properties, result.id) > 0;
    };
    const auto is_open = [](const Finding& finding) {
      return !finding.known && finding.is_in_folder && fs::exists(finding.file);
    };
    return std::ranges::any_of(newer.devices, searches_it) ||
           std::ranges::none_of(result.findings, is_open);
  });
  other.devices.clear();
  other.shard = other.shards = 1;
  other.finished = true;
  return !other.results.empty();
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

fs::path Folder::working_corpus(const std::string& property, const Device& device) const {
  return fs::absolute(path_ / "fuzz" /
                      (device.is_cpu() ? property : fmt::format("{}@{}", property, device.name)));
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
  remove_abandoned_files(path_);
}

Records Folder::records() const {
  const fs::path file = path_ / "run.json";
  std::error_code ignored;
  if (!fs::exists(file, ignored)) return {};
  Records records = parse_records(read_file(file), file);
  for (RunRecord& record : records) {
    for (Result& result : record.results) {
      for (Finding& finding : result.findings) {
        if (finding.is_in_folder) finding.file = path_ / finding.file;
      }
    }
  }
  return records;
}

void Folder::save(const Records& records) const {
  write_file_durably(path_ / "run.json", to_text(records));
}

void Folder::save_among_others(RunRecord record) const {
  // On the folder itself, since a night holds the file `lock` for hours.
  fs::create_directories(path_);
  const std::unique_ptr<DIR, int (*)(DIR*)> turn(opendir(path_.c_str()), closedir);
  if (turn) flock(dirfd(turn.get()), LOCK_EX);

  record.saved = milliseconds_now();
  Records all = {record};
  for (RunRecord& other : records()) {
    if (other.verb == "nightly")
      throw InputError(path_.string() + " holds the record of a night; give another --out");
    if (keep_beside(other, record)) all.push_back(std::move(other));
  }
  save(all);
}

std::vector<Result> Folder::findings_not_run(const Records& records) const {
  std::vector<Result> results;
  if (std::ranges::count(records, "nightly", &RunRecord::verb) == 0) return results;
  std::set<fs::path> were_run;
  for (const RunRecord& record : records) {
    were_run.insert(record.findings_run.begin(), record.findings_run.end());
    for (const Result& result : record.results) {
      for (const Finding& finding : result.findings) {
        were_run.insert(fs::path(finding.file).filename());
      }
    }
  }
  for (const fs::path& path : findings()) {
    if (were_run.contains(path.filename())) continue;
    Result result{.id = "a finding", .device = "cpu", .file = path, .status = Status::incomplete};
    try {
      const CaseFile file = read_case_file(path);
      if (file.expects_failure) continue;
      result.id = file.property;
      if (!file.device().empty()) result.device = file.device();
      result.reason =
          "a finding that this night did not run; replay it, or delete it to dismiss it";
    } catch (const BadFile& error) {
      if (!fs::exists(path)) continue;
      result.status = Status::error;
      result.reason = error.what();
    }
    results.push_back(std::move(result));
  }
  return results;
}

void Folder::add_to_history(const RunRecord& record) const {
  if (record.night.empty()) return;
  RunRecord brief = record;
  brief.results = {};
  brief.findings_run = {};
  for (const Result& result : record.results) {
    Result kept{.id = result.id, .device = result.device, .status = result.status};
    for (const Finding& finding : result.findings) {
      if (!finding.known) kept.findings.push_back({.identity = finding.identity});
    }
    if (!kept.findings.empty()) brief.results.push_back(std::move(kept));
  }
  for (DeviceWork& work : brief.devices) {
    work.properties = {};
    if (!work.coverage.empty()) work.coverage = {work.coverage.back()};
  }
  write_file_durably(
      path_ / "nights" / fmt::format("{}.{}of{}.json", record.night, record.shard, record.shards),
      to_text({brief}));
}

Records Folder::history() const {
  Records all;
  for (const fs::path& file : files_below(path_ / "nights")) {
    if (file.extension() != ".json") continue;
    try {
      std::ranges::move(parse_records(read_file(file), file), std::back_inserter(all));
    } catch (const BadFile&) {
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
        if (name != "fuzz" || !fs::exists(copy)) write_file(copy, read_file(file));
      }
    }
  }
  for (const fs::path& file : findings()) {
    const bool is_outdated =
        fs::exists(path_ / "retired" / file.filename()) || file.string().ends_with(unshrunk_ending);
    if (is_outdated && !current.contains(file.filename())) fs::remove(file);
  }
}

}  // namespace sf::runner
