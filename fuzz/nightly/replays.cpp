#include "fuzz/nightly/replays.h"

#include <algorithm>

#include "fuzz/corpus/corpus.h"
#include "fuzz/corpus/files.h"
#include "fuzz/property/errors.h"
#include "fuzz/workers/interrupt.h"

namespace sf::nightly {
namespace {

namespace fs = std::filesystem;
using runner::Status;

bool has_property(const record::Lane& lane, const runner::CaseFile& file) {
  return std::ranges::count(lane.properties, file.property) > 0;
}

/// One bad file must not cost the whole night.
runner::Result replay_or_error(cli::Session& session, const runner::CaseFile& file) {
  try {
    return replay(session.pool(), file);
  } catch (const runner::InputError& error) {
    return {
        .id = file.property, .status = Status::error, .reason = error.what(), .file = file.path};
  }
}

/// One pass clears no finding, and no number of them clears a flaky one.
runner::Result replay_finding(cli::Session& session, runner::CaseFile file) {
  constexpr int passes_needed = 20;
  file.expects_failure = true;
  runner::Result result = replay_or_error(session, file);
  for (int passes = 1; passes < passes_needed && result.status == Status::fixed; ++passes) {
    result = replay_or_error(session, file);
  }
  if (result.status == Status::fixed && file.note.starts_with(cli::flaky_note)) {
    result.status = Status::incomplete;
    result.reason = "a flaky finding that did not recur; delete it to dismiss it";
  }
  return result;
}

std::string retire(const fs::path& file) {
  const fs::path retired = file.parent_path().parent_path() / "retired" / file.filename();
  fs::create_directories(retired.parent_path());
  fs::rename(file, retired);
  return retired;
}

runner::Corpus new_findings_of(const record::Lane& lane, const record::Folder& folder) {
  runner::Corpus files;
  for (const fs::path& path : folder.findings()) {
    try {
      runner::CaseFile file = runner::read_case_file(path);
      const std::string device = file.device().empty() ? "cpu" : file.device();
      if (!file.expects_failure && device == lane.device && has_property(lane, file)) {
        files.push_back(std::move(file));
      }
    } catch (const runner::BadFile&) {
      // The report names it.
    }
  }
  return files;
}

}  // namespace

void replay_corpus(cli::Session& session, const runner::Corpus& corpus, const cli::Shard& shard,
                   Ledger& ledger) {
  runner::Corpus files = corpus;
  std::erase_if(files, [&](const runner::CaseFile& file) {
    const auto is_other_lane_for_it = [&](const record::Lane& lane) {
      return &lane != &ledger.lane() && lane.device == file.device() && has_property(lane, file);
    };
    return !has_property(ledger.lane(), file) ||
           std::ranges::any_of(ledger.part().lanes, is_other_lane_for_it);
  });
  files = runner::grouped_by_target(shard.share_of(std::move(files)));
  for (size_t position = 0; position < files.size() && !runner::was_interrupted(); ++position) {
    session.begin(position, files.size(), files[position].path);
    const runner::Result result = replay_or_error(session, files[position]);
    if (result.status == Status::fail) session.print(result);
    ledger.part().put(session.recorded(result));
  }
}

runner::Corpus unfixed_findings(cli::Session& session, const record::Folder& folder,
                                Ledger& ledger) {
  runner::Corpus unfixed;
  for (const runner::CaseFile& file : new_findings_of(ledger.lane(), folder)) {
    runner::Result result = replay_finding(session, file);
    if (runner::was_interrupted()) break;
    if (!result.findings.empty()) {
      unfixed.push_back(file);
    } else if (result.status != Status::skip) {
      if (result.status == Status::fixed) result.file = retire(file.path);
      ledger.part().findings_run.insert(fs::path(file.path).filename());
      ledger.part().put(session.recorded(result));
      ledger.save();
    }
  }
  return unfixed;
}

void take_up_finding(runner::Search& search, const runner::CaseFile& file, Ledger& ledger) {
  if (!search.take_up(file)) return;
  const std::vector<runner::Finding> findings = search.result().findings;
  const auto is_shown = [](const runner::Finding& it) { return it.is_settled && !it.file.empty(); };
  // It is no finding of this search's if another property has reported it.
  const bool is_accounted_for = !findings.empty() || search.new_findings() > 0;
  if (!is_accounted_for || !std::ranges::all_of(findings, is_shown) || search.is_over()) return;
  ledger.part().findings_run.insert(fs::path(file.path).filename());
  if (file.path.ends_with(runner::unshrunk_ending)) fs::remove(file.path);
}

}  // namespace sf::nightly
