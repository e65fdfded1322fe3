#include "fuzz/search/result.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "fuzz/engine/text.h"

namespace sf::runner {
namespace {

std::string shrink_text(const Finding& finding) {
  constexpr size_t most_types = 4;
  std::vector<std::string> types;
  for (const auto& row : finding.before_shrinking.rows) {
    if (!row.type.empty()) types.push_back(row.type);
  }
  if (types.size() > most_types) {
    const size_t more = types.size() - (most_types - 1);
    types.resize(most_types - 1);
    types.push_back(fmt::format("{} more arrays", more));
  }
  std::string text = types.empty() ? "" : fmt::format("from {} ", fmt::join(types, ", "));
  text += "in " + counted(finding.calls_to_shrink, "call");
  if (finding.shrink_ran_out_of_time) text += "; time ran out, so `shrink` may go further";
  return text;
}

}  // namespace

Status status_of(const std::vector<Result>& results) {
  Status status = Status::skip;
  for (const Result& result : results) status = more_urgent(status, result.status);
  return status;
}

std::string reason_with_file(const Result& result) {
  return result.reason.starts_with(result.file) ? result.reason
                                                : result.file + ": " + result.reason;
}

std::string counted(int64_t count, std::string_view thing) {
  if (count == 1) return fmt::format("1 {}", thing);
  if (thing.ends_with('y'))
    return fmt::format("{} {}ies", count, thing.substr(0, thing.size() - 1));
  return fmt::format("{} {}{}s", count, thing, thing.ends_with("ch") ? "e" : "");
}

std::string rule_text(const explain::Explanation& explanation) {
  if (explanation.ran_out_of_time) return "none yet; a longer time to explain may find one";
  if (explanation.ran_out_of_calls) return "none found in " + counted(explanation.calls, "call");
  if (explanation.fresh_cases == 0) return {};
  std::string needs = explanation.needs_values ? ", for some values" : "";
  if (explanation.needs_layouts) needs += needs.empty() ? ", for some layouts" : " and layouts";
  return fmt::format("fails {0}{1}{2} (right on {3} of {3} fresh cases{4})",
                     explanation.always_fails ? "at every size" : "when ", explanation.rule, needs,
                     explanation.fresh_cases,
                     explanation.has_other_failures ? "; others fail in another way" : "");
}

std::string symptom_text(const Failure& failure) {
  switch (failure.kind) {
    case FailureKind::mismatch:
      return failure.cause.ends_with(": raised") ? "raises in a check"
                                                 : "wrong result, no exception";
    case FailureKind::exception:
      return "raises " + failure.cause;
    case FailureKind::crash:
      return "crash: " + failure.cause;
    case FailureKind::timeout:
      return "hangs";
    case FailureKind::memory:
      return "runs out of memory";
    case FailureKind::sanitizer:
      break;
  }
  return "sanitizer: " + failure.cause;
}

Rows rows_of(const Finding& finding) {
  if (!finding.recorded_rows.empty()) return finding.recorded_rows;
  constexpr size_t most_rows = 40;
  Rows rows = finding.shown.rows;
  if (rows.size() > most_rows) {
    rows[most_rows - 1] = {.name = "...",
                           .text = fmt::format("{} more", rows.size() - most_rows + 1)};
    rows.resize(most_rows);
  }
  for (auto& row : rows) {
    constexpr size_t most_columns = 200;
    if (row.text.size() > most_columns && row.text.find('\n') == std::string::npos) {
      row.text = row.text.substr(0, most_columns) + "...";
    }
  }
  const auto add = [&](std::string name, std::string text) {
    while (text.ends_with('\n')) text.pop_back();
    if (!text.empty()) rows.push_back({.name = std::move(name), .text = std::move(text)});
  };
  if (rows.empty()) add("case", tree_text(finding.tree));
  const Failure& failure = finding.failure;
  add(failure.kind == FailureKind::mismatch ? failure.cause : "error", failure.message);
  add("output", failure.output);
  if (finding.rate < 1) {
    add("flaky",
        fmt::format("recurs in {:.0f}% of fresh workers{}", 100 * finding.rate,
                    finding.rate == 0 ? "; it may need what earlier cases left behind" : ""));
  }
  add("op", finding.op);
  add("rule", rule_text(finding.explanation));
  if (!finding.explanation.passes_with.empty())
    add("passes", "with " + finding.explanation.passes_with);
  if (!finding.is_shrunk) add("shrunk", "not yet; `shrink` or the next night will do it");
  if (finding.calls_to_shrink > 0) add("shrunk", shrink_text(finding));
  if (finding.known) {
    add("note", engine::excerpt(finding.known->note, engine::longest_message));
    add("known",
        finding.known->when.empty() ? "as " + finding.known->file : "when " + finding.known->when);
  }
  return rows;
}

}  // namespace sf::runner
