#include "fuzz/report/issue.h"

#include <fmt/format.h>

#include "fuzz/report/markdown.h"
#include "fuzz/report/text.h"

namespace sf::report {
namespace {

/// A tracker takes "@name" and "#12" for links even after a backslash, but not in code.
std::string quoted_word(std::string_view text) {
  const std::string span = code_span(text);
  return span.starts_with("``") ? span : fmt::format("`{}`", span.substr(2, span.size() - 4));
}

std::string with_newline(std::string text) {
  if (!text.ends_with('\n')) text += '\n';
  return text;
}

}  // namespace

Issue issue_of(runner::Finding finding, std::string device, const std::string& when,
               const std::string& note) {
  // How the search went is of no use to a reader who has no shapefuzz.
  finding.calls_to_shrink = 0;
  finding.is_shrunk = true;
  finding.known.reset();
  if (finding.explanation.fresh_cases == 0) finding.explanation = {};
  Rows rows = rows_of(finding);
  const bool has_rule = finding.explanation.fresh_cases > 0;
  if (!has_rule && !when.empty()) rows.push_back({.name = "known", .text = "when " + when});
  if (!note.empty()) rows.push_back({.name = "note", .text = note});

  if (finding.failure.kind != runner::FailureKind::mismatch)
    finding.failure.cause = quoted_word(finding.failure.cause);
  std::string symptom = symptom_text(finding.failure);
  if (!finding.explanation.rule.empty())
    symptom += ", when " + quoted_word(finding.explanation.rule);
  return {std::move(symptom), table_text(rows), std::move(device)};
}

std::string issue_text(const Issue& issue, const Reproducer& reproducer) {
  std::string text =
      fmt::format("# {}{}: {}\n\n## What goes wrong\n\n{}", quoted_word(reproducer.subject),
                  reproducer.aside, issue.symptom, code_block(issue.table));
  if (issue.device == runner::simt.name) {
    text +=
        "This was seen under simt, not on a GPU. simt is shapefuzz's simulator, which runs a "
        "kernel's PTX on the CPU and checks each access to memory.\n\n";
  }
  text += "## To reproduce\n\n";
  if (!reproducer.code.empty())
    text += code_block(with_newline(reproducer.code), reproducer.language);
  text += reproducer.outcome + "\n\n";
  if (!reproducer.output.empty()) text += code_block(with_newline(reproducer.output));
  text += "## Versions\n\n";
  for (const std::string& version : reproducer.versions) text += "- " + quoted_word(version) + "\n";
  return text + fmt::format("\nFound by shapefuzz {}, on the device {}.\n", SHAPEFUZZ_VERSION,
                            quoted_word(issue.device));
}

}  // namespace sf::report
