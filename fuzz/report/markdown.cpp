// The summary for a CI job's page.
#include "fuzz/report/markdown.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cctype>

#include "fuzz/corpus/escape.h"
#include "fuzz/report/run.h"
#include "fuzz/report/text.h"

namespace sf::report {
namespace {

/// For our own sentences, which may quote a message.
std::string prose(std::string_view text) {
  constexpr std::string_view markup = "\\`*_[]<>&|~#!$@:";
  std::string safe;
  for (const char letter : runner::printable(text)) {
    if (markup.find(letter) != std::string_view::npos) safe += '\\';
    safe += letter == '\n' ? ' ' : letter;
  }
  return safe;
}

/// Longer than any run of backticks in the text, so that the text cannot end it.
std::string fence_for(std::string_view text, size_t least) {
  std::string fence(least, '`');
  while (text.find(fence) != std::string_view::npos) fence += '`';
  return fence;
}

std::string heading_of(const Entry& entry) {
  std::string text = code_span(entry.subject);
  if (!entry.device.empty()) text += " on " + prose(entry.device);
  text += ": " + code_span(entry.symptom);
  return entry.since.empty() ? text : text + ", since " + prose(entry.since);
}

std::string entry_text(const Entry& entry) {
  if (entry.section == Section::known) return "- " + heading_of(entry) + "\n";
  const std::string details =
      table_text(entry.rows) + (entry.command.empty() ? "" : entry.command + "\n");
  return "### " + heading_of(entry) + "\n\n" + (details.empty() ? "" : code_block(details));
}

}  // namespace

std::string code_span(std::string_view text) {
  std::string line = runner::printable(text);
  std::ranges::replace(line, '\n', ' ');
  return fmt::format("{0} {1} {0}", fence_for(line, 1), line);
}

std::string code_block(std::string_view text, std::string_view language) {
  return fmt::format("{0}{1}\n{2}{0}\n\n", fence_for(text, 3), language, runner::printable(text));
}

std::string markdown_summary(const Digest& digest) {
  constexpr std::array titles = {"New findings", "Regressions", "Unfinished", "Fixed", "Known"};
  // GitHub drops a summary of over 1 MiB.
  constexpr size_t most_bytes = 500'000;
  std::string text = fmt::format("# {}\n\n{}\n\n", prose(digest.title + " - " + digest.verdict),
                                 prose(fmt::to_string(fmt::join(digest.facts, ", "))));
  for (const std::string& note : digest.notes) text += "> " + prose(note) + "\n\n";
  for (size_t index = 0; index < digest.entries.size(); ++index) {
    if (text.size() > most_bytes) {
      return text + fmt::format("\n{} more are in report.html.\n", digest.entries.size() - index);
    }
    const Entry& entry = digest.entries[index];
    if (index == 0 || digest.entries[index - 1].section != entry.section) {
      text += fmt::format("## {}\n\n", titles.at(static_cast<size_t>(entry.section)));
    }
    text += entry_text(entry);
  }
  return text;
}

}  // namespace sf::report
