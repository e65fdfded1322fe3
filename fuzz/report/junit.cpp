// JUnit XML: a suite for each device's searches, and one for its replays.
#include <fmt/format.h>
#include <pugixml.hpp>

#include <map>
#include <sstream>

#include "fuzz/corpus/escape.h"
#include "fuzz/report/run.h"
#include "fuzz/report/text.h"

namespace sf::report {
namespace {

using runner::Status;

/// XML cannot hold most control characters, not even escaped.
void set(pugi::xml_node node, const char* name, std::string_view text) {
  node.append_attribute(name) = runner::printable(text).c_str();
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

void add_test(pugi::xml_node suite, const Run& run, const runner::Result& result) {
  pugi::xml_node test = suite.append_child("testcase");
  set(test, "classname", suite.attribute("name").value());
  set(test, "name", result.file.empty() ? result.id : result.file);
  set(test, "time", fmt::format("{:.3f}", result.seconds));
  if (const char* element = element_for(result.status)) {
    pugi::xml_node outcome = test.append_child(element);
    set(outcome, "message", message_of(result));
    set(outcome, "type", name_of(result.status));
    outcome.text() = runner::printable(details_of(run, result)).c_str();
  }
}

void set_totals(pugi::xml_node node, const std::vector<const runner::Result*>& results) {
  std::map<std::string, int64_t> counts;
  double seconds = 0;
  for (const runner::Result* result : results) {
    if (const char* element = element_for(result->status)) ++counts[element];
    seconds += result->seconds;
  }
  node.append_attribute("tests") = results.size();
  node.append_attribute("failures") = counts["failure"];
  node.append_attribute("errors") = counts["error"];
  node.append_attribute("skipped") = counts["skipped"];
  set(node, "time", fmt::format("{:.3f}", seconds));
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
  pugi::xml_document document;
  pugi::xml_node root = document.append_child("testsuites");
  set(root, "name", "shapefuzz");
  set_totals(root, all);
  // The schema allows it on a suite alone.
  root.remove_attribute("skipped");
  for (const auto& [name, results] : suites) {
    const pugi::xml_node suite = root.append_child("testsuite");
    set(suite, "name", name);
    set_totals(suite, results);
    for (const runner::Result* result : results) add_test(suite, run, *result);
  }
  std::ostringstream text;
  document.save(text, "  ");
  return text.str();
}

}  // namespace sf::report
