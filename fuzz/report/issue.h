// A finding as a report for a library's tracker.
#pragma once

#include <string>
#include <vector>

#include "fuzz/search/result.h"

namespace sf::report {

/// What the search knows.
struct Issue {
  /// Markdown, for the title.
  std::string symptom;
  /// The input, the error, the operator, the rule and the note.
  std::string table;
  std::string device;
};

/// A program that needs no shapefuzz.
struct Reproducer {
  /// The name of the function under test.
  std::string subject;
  /// Markdown that follows it in the title, if other code may be at fault.
  std::string aside;
  std::string language;
  /// Empty if there is none.
  std::string code;
  /// A sentence of Markdown on what it does, with none of the user's text.
  std::string outcome;
  /// What it printed, if it was run.
  std::string output;
  /// Such as "torch 2.14.1".
  std::vector<std::string> versions;
};

/// `when` stands in if the finding has no rule.
Issue issue_of(runner::Finding finding, std::string device, const std::string& when = {},
               const std::string& note = {});

std::string issue_text(const Issue& issue, const Reproducer& reproducer);

}  // namespace sf::report
