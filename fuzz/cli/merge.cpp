// `merge DIR...`: joins the folders of shards, or of whole runs, in one.
#include <fmt/format.h>

#include <algorithm>

#include "fuzz/cli/verbs.h"
#include "fuzz/corpus/escape.h"
#include "fuzz/corpus/files.h"
#include "fuzz/property/errors.h"

namespace sf::cli {
namespace {

using runner::Folder;
using runner::RunRecord;

runner::Records records_of(const std::vector<Folder>& sources, const std::string& night) {
  runner::Records records;
  std::vector<std::string> problems;
  for (const Folder& source : sources) {
    try {
      const runner::Records own = source.records();
      records.insert(records.end(), own.begin(), own.end());
      if (own.empty())
        problems.push_back(source.path().string() + ": no run has left its run.json there");
    } catch (const runner::BadFile& error) {
      problems.emplace_back(error.what());
    }
  }
  for (RunRecord& record : records) record.merged = true;
  records = runner::current_records(std::move(records), night);

  // A shard that never started, or was lost, has no record. For any other folder that is a mistake.
  const bool none_started = records.empty() && !night.empty();
  const bool lacks_a_shard = std::ranges::any_of(records, [&](const RunRecord& record) {
    return std::ranges::count(records, record.shards, &RunRecord::shards) < record.shards;
  });
  for (const std::string& problem : problems) {
    if (!lacks_a_shard && !none_started) throw runner::InputError(problem);
    fmt::print(stderr, "shapefuzz: {}\n", runner::printable(problem));
  }
  if (!none_started) return records;
  return {{.verb = "nightly", .night = night, .merged = true, .notes = {"No shard started."}}};
}

void refuse_to_replace_a_night(const Folder& out, const std::vector<Folder>& sources) {
  const auto is_out = [&](const Folder& source) { return source.is(out); };
  if (std::ranges::any_of(sources, is_out)) return;
  for (const RunRecord& record : out.records()) {
    if (record.merged || record.night.empty()) continue;
    throw runner::InputError(out.path().string() +
                             " holds a night of its own; merge it too, or give another --out");
  }
}

}  // namespace

ExitStatus merge(const Invocation& invocation) {
  std::vector<std::string> paths = invocation.options.arguments;
  std::ranges::sort(paths);
  const std::vector<Folder> sources(paths.begin(), paths.end());
  const runner::Records records = records_of(sources, invocation.options.night);

  const Folder out(invocation.options.settings.out);
  out.lock();
  refuse_to_replace_a_night(out, sources);
  report::remove_report(out);
  out.take_files_of(sources);
  for (const RunRecord& record : records) {
    if (!record.devices.empty()) out.add_to_history(record);
  }
  out.save(records);
  return publish(invocation, out);
}

}  // namespace sf::cli
