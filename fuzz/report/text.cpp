#include "fuzz/report/text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

#include "fuzz/corpus/escape.h"
#include "fuzz/property/registry.h"
#include "fuzz/report/origin.h"

namespace sf::report {
namespace {

using runner::Finding;
using runner::KnownFault;
using runner::Result;
using runner::Status;

/// Shouts only what needs the reader.
std::string headline(Status status, std::string_view subject, std::string_view remark,
                     const TextStyle& style) {
  std::string word(name_of(status));
  const bool is_bad = status == Status::fail || is_undecided(status);
  if (is_bad)
    std::ranges::transform(word, word.begin(), [](char letter) { return letter - 'a' + 'A'; });
  word = fmt::format("{:<5}", word);
  if (style.colour) {
    const bool is_good = status == Status::pass || status == Status::fixed;
    const std::string_view calm = is_good ? "32" : "33";
    word = fmt::format("\x1b[{}m{}\x1b[0m", is_bad ? "1;31" : calm, word);
  }
  return fmt::format("{} {:<47}  {}\n", word, runner::printable(subject),
                     runner::printable(remark));
}

/// `first` is the property that has already shown a finding of the same origin, if one has.
std::string finding_text(const Result& result, const Finding& finding, const TextStyle& style,
                         const std::string& first) {
  Rows rows = first.empty() ? rows_of(finding) : Rows();
  if (!finding.file.empty() && style.program.empty()) {
    rows.push_back({.name = "saved", .text = finding.file + ", which runs first next time"});
  } else if (!finding.file.empty()) {
    rows.push_back(
        {.name = "replay",
         .text = fmt::format("{} replay {}{}", style.program, runner::shell_word(finding.file),
                             finding.replay_options + style.replay_options)});
  }
  return headline(finding.known ? Status::known : Status::fail, result.id,
                  symptom_text(finding.failure) + (first.empty() ? "" : ", as in " + first),
                  style) +
         table_text(rows) + "\n";
}

/// Empty for a known finding, and for a replayed case, whose own file is what the reader asked for.
std::string origin_to_group_by(const Result& result, const Finding& finding) {
  return finding.known || !result.file.empty() ? "" : origin_of(finding.failure);
}

std::string shared_origins_text(const std::vector<Result>& results) {
  std::map<std::string, std::set<std::string>> by_origin;
  for (const Result& result : results) {
    for (const Finding& finding : result.findings)
      by_origin[origin_to_group_by(result, finding)].insert(result.id);
  }
  std::string text;
  for (const auto& [origin, ids] : by_origin) {
    if (origin.empty() || ids.size() < 2) continue;
    text += fmt::format("{} share one cause: {}\n  {}\n\n", counted(std::ssize(ids), "property"),
                        origin, fmt::join(ids, "\n  "));
  }
  return runner::printable(text);
}

std::string features_text(const Result& result) {
  Rows rows;
  const int64_t drawn = result.cases + result.discarded;
  const auto add = [&](const std::string& name, int64_t count) {
    const double share =
        100 * static_cast<double>(count) / static_cast<double>(std::max<int64_t>(drawn, 1));
    rows.push_back({.name = name, .text = fmt::format("{:>8} {:>6.1f}%", count, share)});
  };
  add("(discarded)", result.discarded);
  for (const auto& [name, count] : result.features) add(name, count);
  return table_text(rows) + "\n";
}

}  // namespace

std::string table_text(const Rows& rows) {
  size_t name_width = 6;
  size_t type_width = 0;
  for (const auto& row : rows) {
    name_width = std::max(name_width, row.name.size());
    type_width = std::max(type_width, row.type.size());
  }
  std::string text;
  for (const auto& row : rows) {
    text += fmt::format("  {:<{}}  ", runner::printable(row.name), name_width);
    if (!row.type.empty()) text += fmt::format("{:<{}}  ", runner::printable(row.type), type_width);
    for (const char letter : runner::printable(row.text)) {
      text += letter;
      if (letter == '\n') text.append(name_width + 4, ' ');
    }
    text += '\n';
  }
  return text;
}

std::string ResultWriter::text(const Result& result) {
  std::string lines;
  for (const Finding& finding : result.findings) {
    const KnownFault known = finding.known.value_or(KnownFault{});
    const bool is_described = !known.note.empty() && !known.when.empty();
    const std::string fault =
        is_described ? fmt::format("{}\n{}\n{}", known.note, known.when, finding.failure.cause)
                     : known.file;
    const bool may_repeat = finding.known && result.file.empty();
    const std::string& first =
        may_repeat ? first_written_.try_emplace(fault, result.id).first->second : result.id;
    const std::string origin = origin_to_group_by(result, finding);
    const std::string& first_there =
        origin.empty() ? result.id : first_written_.try_emplace(origin, result.id).first->second;
    lines +=
        first == result.id
            ? finding_text(result, finding, style_, first_there == result.id ? "" : first_there)
            : headline(Status::known, result.id,
                       fmt::format("{}{}, as in {}", finding.failure.cause,
                                   known.when.empty() ? "" : " when " + known.when,
                                   runner::target_of(first) == runner::target_of(result.id)
                                       ? first
                                       : runner::target_of(first)),
                       style_);
  }
  const std::string& subject = result.file.empty() ? result.id : result.file;
  if (!result.reason.empty()) {
    lines += headline(result.status, subject, result.reason, style_);
  } else if (result.status == Status::fixed) {
    lines +=
        headline(result.status, subject, "passes now; `corpus add` it to keep it that way", style_);
  } else if (result.findings.empty()) {
    std::string remark = result.file.empty() ? counted(result.cases, "case") : result.id;
    if (result.discarded > 0) remark += fmt::format(", {} discarded", result.discarded);
    lines += headline(result.status, subject, remark, style_);
  }
  if (!result.very_large.empty()) {
    lines += table_text(
        {{.name = "very large", .text = fmt::to_string(fmt::join(result.very_large, "\n"))}});
  }
  for (const std::string& warning : result.warnings)
    lines += "note  " + runner::printable(warning) + "\n";
  return result.features.empty() ? lines : lines + features_text(result);
}

std::string summary_text(const std::vector<Result>& results, std::string_view unit,
                         double seconds) {
  std::map<Status, int64_t> counts;
  for (const Result& result : results) ++counts[result.status];
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [status, count] : counts)
    parts.push_back(fmt::format("{} {}", count, name_of(status)));
  return fmt::format("{}{} in {:.1f} s{}{}\n", shared_origins_text(results),
                     counted(std::ssize(results), unit), seconds, parts.empty() ? "" : ": ",
                     fmt::join(parts, ", "));
}

}  // namespace sf::report
