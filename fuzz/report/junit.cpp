// JUnit XML: a suite for each device's searches, and one for its replays.
#include <fmt/format.h>

#include <map>

#include "fuzz/report/run.h"
#include "fuzz/report/svg.h"
#include "fuzz/report/text.h"

namespace sf::report {
namespace {

using runner::Status;

/// A reader of XML turns a plain tab or newline in an attribute into a space.
std::string attribute(std::string_view name, std::string_view text) {
  std::string value;
  for (const char letter : html::escaped(text)) {
    const bool is_blank = letter == '\t' || letter == '\n';
    value += is_blank ? fmt::format("&#{};", static_cast<int>(letter)) : std::string(1, letter);
  }
  return fmt::format(R"( {}="{}")", name, value);
}

std::string details_of(const Run& run, const runner::Result& result) {
  std::string text;
  for (const runner::Finding& finding : result.findings) {
    text += fmt::format("{}{}\n{}{}\n\n",
                        !finding.known ? "" : "known: ", symptom_text(finding.failure),
                        table_text(rows_of(finding)), replay_command(run, finding));
  }
  return text + result.reason;
}

/// The element that says why a test did not simply pass; null if it did.
const char* element_for(Status status) {
  if (status == Status::fail) return "failure";
  if (is_undecided(status)) return "error";
  return status == Status::skip || status == Status::known ? "skipped" : nullptr;
}

std::string message_of(const runner::Result& result) {
  if (result.status == Status::known) return "known fault";
  for (const runner::Finding& finding : result.findings) {
    if (!finding.known) return symptom_text(finding.failure);
  }
  return result.reason;
}

std::string test_case(std::string_view suite, const Run& run, const runner::Result& result) {
  const std::string start =
      fmt::format(R"(    <testcase{}{} time="{:.3f}")", attribute("classname", suite),
                  attribute("name", result.file.empty() ? result.id : result.file), result.seconds);
  const char* element = element_for(result.status);
  if (element == nullptr) return start + " />\n";
  return fmt::format("{0}>\n      <{1}{2}{3}>{4}</{1}>\n    </testcase>\n", start, element,
                     attribute("message", message_of(result)),
                     attribute("type", name_of(result.status)),
                     html::escaped(details_of(run, result)));
}

/// The schema allows `skipped` on a suite alone.
std::string total_attributes(const std::vector<const runner::Result*>& results, bool is_suite) {
  std::map<std::string, int64_t> counts;
  double seconds = 0;
  for (const runner::Result* result : results) {
    if (const char* element = element_for(result->status)) ++counts[element];
    seconds += result->seconds;
  }
  return fmt::format(R"( tests="{}" failures="{}" errors="{}"{} time="{:.3f}")", results.size(),
                     counts["failure"], counts["error"],
                     is_suite ? attribute("skipped", std::to_string(counts["skipped"])) : "",
                     seconds);
}

}  // namespace

std::string junit_report(const Run& run) {
  std::map<std::string, std::vector<const runner::Result*>> suites;
  std::vector<const runner::Result*> all;
  for (const runner::Result& result : run.results) {
    const std::string stage = result.file.empty() ? "search." : "replay.";
    suites[result.device.empty() ? "run" : stage + result.device].push_back(&result);
    all.push_back(&result);
  }
  std::string xml = "<?xml version=\"1.0\"?>\n";
  xml +=
      fmt::format("<testsuites name=\"shapefuzz\"{}>\n", total_attributes(all, /*is_suite=*/false));
  for (const auto& [name, results] : suites) {
    xml += fmt::format("  <testsuite{}{}>\n", attribute("name", name),
                       total_attributes(results, /*is_suite=*/true));
    for (const runner::Result* result : results) xml += test_case(name, run, *result);
    xml += "  </testsuite>\n";
  }
  return xml + "</testsuites>\n";
}

}  // namespace sf::report
