// Sorts a run's results into what a reader should see first.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

#include "fuzz/corpus/escape.h"
#include "fuzz/report/origin.h"
#include "fuzz/report/run.h"
#include "fuzz/report/text.h"

namespace sf::report {
namespace {

using runner::Result;
using runner::RunRecord;
using runner::Status;

Entry entry_of(Section section, const Result& result, std::string symptom,
               const runner::Shown& view = {}) {
  return {.section = section,
          .subject = result.id,
          .device = result.device,
          .symptom = std::move(symptom),
          .rows = view.rows,
          .picture = view.picture};
}

/// By identity.
std::map<std::string, std::string> first_nights(runner::Records history) {
  std::ranges::sort(history, {}, &RunRecord::started);
  std::map<std::string, std::string> nights;
  for (const RunRecord& record : history) {
    for (const Result& result : record.results) {
      for (const auto& finding : result.findings) nights.emplace(finding.identity, record.night);
    }
  }
  return nights;
}

/// Lists `other` in the rows of the first entry of its origin.
void add_repeat(Entry& first, const std::string& origin, const Entry& other) {
  if (first.repeats++ == 0) first.rows.push_back({.name = "cause", .text = origin});
  first.rows.push_back({.name = "also in",
                        .text = fmt::format("{} on {}{}{}", other.subject, other.device,
                                            other.command.empty() ? "" : "\n", other.command)});
  if (other.since.empty()) first.since.clear();
}

/// Each once, however many searches and devices met it, and new ones once for each origin.
void add_findings(const Run& run, std::vector<Entry>& entries) {
  std::map<std::string, std::string> since = first_nights(run.history);
  std::set<std::string> listed;
  std::map<std::string, size_t> by_origin;
  // Replays first: a regression that a search also finds is still a regression.
  for (const bool replays : {true, false}) {
    for (const Result& result : run.results) {
      if (result.file.empty() == replays) continue;
      for (const runner::Finding& finding : result.findings) {
        const bool is_known = finding.known.has_value();
        if (!listed.insert(is_known ? finding.known->file : finding.identity).second) continue;
        const Section fresh = replays ? Section::regression : Section::new_finding;
        Entry entry =
            entry_of(is_known ? Section::known : fresh, result, symptom_text(finding.failure),
                     {rows_of(finding), finding.shown.picture});
        if (is_known) {
          // A property may have several, with one symptom.
          entry.symptom +=
              fmt::format(" ({})", std::filesystem::path(finding.known->file).stem().string());
        } else {
          entry.since = since[finding.identity];
        }
        entry.command = replay_command(run, finding);
        const std::string origin = is_known || replays ? "" : origin_of(finding.failure);
        const auto [first, is_first] = by_origin.try_emplace(origin, entries.size());
        if (is_first || origin.empty()) {
          entries.push_back(std::move(entry));
        } else {
          add_repeat(entries[first->second], origin, entry);
        }
      }
    }
  }
}

void add_fixed(const Run& run, std::vector<Entry>& entries) {
  for (const Result& result : run.results) {
    if (result.status != Status::fixed) continue;
    entries.push_back(entry_of(Section::fixed, result, "passes now", result.shown));
    entries.back().command =
        fmt::format("{} replay {}{}", run.program, runner::shell_word(result.file),
                    result.device == "cpu" ? "" : " --device " + result.device);
  }
}

/// Those with one reason share an entry, since a lost shard takes dozens with it.
void add_unfinished(const Run& run, std::vector<Entry>& entries) {
  std::map<std::string, std::vector<const Result*>> by_reason;
  for (const Result& result : run.results) {
    if (!is_undecided(result.status)) continue;
    const std::string why = fmt::format("{}: {}", name_of(result.status), result.reason);
    if (result.device.empty()) {
      entries.push_back(entry_of(Section::unfinished, result, why));
    } else {
      by_reason[why].push_back(&result);
    }
  }
  for (const auto& [why, results] : by_reason) {
    Entry entry = entry_of(Section::unfinished, *results.front(), why.substr(0, why.find('\n')));
    if (why != entry.symptom) entry.rows.push_back({.name = "output", .text = why});
    std::map<std::string, std::vector<std::string>> by_device;
    for (const Result* result : results) {
      by_device[result->device].push_back(result->file.empty() ? result->id : result->file);
    }
    if (results.size() > 1) {
      entry.subject = counted(std::ssize(results), results[0]->file.empty() ? "search" : "case");
      entry.device = "";
    }
    for (const auto& [device, names] : by_device) {
      if (results.size() == 1 && results[0]->file.empty()) break;
      entry.rows.push_back({.name = device, .text = fmt::to_string(fmt::join(names, "\n"))});
    }
    entries.push_back(std::move(entry));
  }
}

int64_t add_slower_benchmarks(const Run& run, std::vector<Entry>& entries) {
  const size_t before = entries.size();
  for (const RunRecord& record : run.records) {
    for (const runner::Ratio& ratio : record.ratios) {
      if (!ratio.worse) continue;
      entries.push_back(
          {.section = Section::regression,
           .subject = ratio.name,
           .symptom = "slower than on the night before",
           .rows = {{.name = "now", .text = fmt::format("{:.4g}{}", ratio.value, ratio.unit)},
                    {.name = "against", .text = ratio.remark}}});
    }
  }
  return static_cast<int64_t>(entries.size() - before);
}

std::string verdict_of(const std::vector<Entry>& entries, int64_t slower) {
  const auto count = [&](Section section) {
    return std::ranges::count(entries, section, &Entry::section);
  };
  std::vector<std::string> parts;
  const auto add = [&](int64_t number, std::string_view thing) {
    if (number > 0) parts.push_back(counted(number, thing));
  };
  add(count(Section::new_finding), "new finding");
  const auto earlier = std::ranges::count_if(entries, [](const Entry& entry) {
    return entry.section == Section::new_finding && !entry.since.empty();
  });
  if (earlier > 0) parts.back() += fmt::format(" ({} from earlier nights)", earlier);
  int64_t repeats = 0;
  for (const Entry& entry : entries) repeats += entry.repeats;
  if (repeats > 0) parts.push_back(fmt::format("{} more of the same causes", repeats));
  add(count(Section::regression) - slower, "regression");
  if (count(Section::unfinished) > 0)
    parts.emplace_back(parts.empty() ? "Incomplete" : "incomplete");
  if (parts.empty()) parts.emplace_back("Nothing new");
  add(slower, "slower benchmark");
  if (count(Section::fixed) > 0) parts.push_back(fmt::format("{} fixed", count(Section::fixed)));
  return fmt::to_string(fmt::join(parts, ", "));
}

std::vector<std::string> facts_of(const Run& run, const std::vector<Searched>& searched) {
  std::set<std::string> properties;
  std::set<std::string> devices;
  int64_t cases = 0;
  double seconds = 0;
  for (const Searched& search : searched) {
    properties.insert(search.id);
    devices.insert(search.device);
    cases += search.cases;
    seconds += search.seconds;
  }
  const auto replayed = std::ranges::count_if(
      run.results, [](const Result& result) { return !result.file.empty() && result.cases > 0; });
  std::vector<std::string> facts = {
      counted(std::ssize(properties), "property"), counted(cases, "case"),
      fmt::format("{:.0f} s of search", seconds), fmt::format("{} replayed", replayed)};
  if (!devices.empty()) facts.push_back(fmt::format("on {}", fmt::join(devices, " and ")));
  if (run.records.front().shards > 1) facts.push_back(counted(run.records.front().shards, "shard"));
  return facts;
}

/// Of the kept cases that ran on no device.
void note_skipped_cases(const Run& run, std::vector<std::string>& notes) {
  std::map<std::string, const Result*> skipped;
  for (const Result& result : run.results) {
    if (!result.file.empty() && result.status == Status::skip) skipped[result.file] = &result;
  }
  for (const Result& result : run.results) {
    if (result.status != Status::skip) skipped.erase(result.file);
  }
  if (skipped.empty()) return;
  const Result& first = *skipped.begin()->second;
  notes.push_back(fmt::format("{} did not run{} {}", counted(std::ssize(skipped), "kept case"),
                              skipped.size() > 1 ? ", such as" : ":", reason_with_file(first)));
}

}  // namespace

std::string replay_command(const Run& run, const runner::Finding& finding) {
  if (finding.file.empty()) return {};
  return fmt::format("{} replay {}{}", run.program, runner::shell_word(finding.file),
                     finding.replay_options);
}

Digest digest_of(const Run& run) {
  const RunRecord& first = run.records.at(0);
  Digest digest{.title = first.night.empty() ? "Run of " + first.verb : "Night " + first.night,
                .coverage = coverage_plots(run),
                .benchmarks = benchmark_plots(run)};
  add_findings(run, digest.entries);
  const int64_t slower = add_slower_benchmarks(run, digest.entries);
  add_unfinished(run, digest.entries);
  add_fixed(run, digest.entries);
  // What is new tonight comes before what was new on an earlier night.
  std::ranges::stable_sort(digest.entries, {}, [](const Entry& entry) {
    return std::pair(entry.section, !entry.since.empty());
  });
  digest.verdict = verdict_of(digest.entries, slower);

  for (const Result& result : run.results) {
    if (!result.file.empty() || result.device.empty()) continue;
    digest.searched.push_back({result.id, result.device, std::string(name_of(result.status)),
                               result.cases, result.seconds, result.branches + result.traits,
                               fmt::to_string(fmt::join(result.very_large, ". "))});
  }
  digest.facts = facts_of(run, digest.searched);
  for (const RunRecord& record : run.records) {
    for (const std::string& note : record.notes) {
      if (std::ranges::count(digest.notes, note) == 0) digest.notes.push_back(note);
    }
  }
  note_skipped_cases(run, digest.notes);
  return digest;
}

}  // namespace sf::report
