#include "fuzz/corpus/place.h"

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <vector>

#include "fuzz/engine/text.h"
#include "fuzz/property/backend.h"

namespace sf::runner {
namespace {

constexpr size_t max_statement_size = 300;

/// Nothing if the source is not on this machine.
std::vector<std::string> read_source_line(const std::string& place) {
  const size_t colon = place.rfind(':');
  if (colon == std::string::npos) return {};
  std::ifstream file(place.substr(0, colon));
  std::string line;
  for (int64_t left = std::strtoll(&place[colon + 1], nullptr, 10); left > 0; --left) {
    if (!std::getline(file, line)) return {};
  }
  return {std::string(engine::trimmed(line))};
}

/// A `throw` leaves no line behind, so its message stands for it. Paths differ between machines.
std::string throw_statement(const std::string& message) {
  std::istringstream words(blanked(message));
  std::string text = "throw";
  for (std::string word; words >> word;) {
    if (word.find('/') == std::string::npos) text += " " + word;
  }
  return text;
}

/// The one to store comes first, and is empty if the failure has none. The list is empty if the
/// source cannot be read.
std::vector<std::string> statements_of(const Failure& failure) {
  if (failure.kind == FailureKind::mismatch && failure.source_line.empty()) {
    return {"fails " + failure.cause + failure.other_labels};
  }
  if (place_of(failure) == 0 || failure.call_site == any_call_site) return {""};
  if (!failure.source_line.empty()) return read_source_line(failure.source_line);
  if (auto statements = current_backend().statements_in(failure.trace)) return *statements;
  return {failure.call_site == 0 ? throw_statement(failure.message) : ""};
}

/// In ASCII, so that it is the same after a trip through a file.
std::string stored_form(std::string statement) {
  std::ranges::replace_if(statement, [](char letter) { return letter < ' ' || letter > '~'; }, ' ');
  return std::string(engine::trimmed(statement.substr(0, max_statement_size)));
}

/// Without what a formatter, or another version of Python, may write differently.
std::string essence_of(const std::string& statement) {
  std::string text = stored_form(statement);
  std::erase_if(text, [](char letter) {
    return std::string_view(R"( (),'"\)").find(letter) != std::string_view::npos;
  });
  return text;
}

}  // namespace

uint64_t place_of(const Failure& failure) {
  if (failure.call_site != 0) return failure.call_site;
  return failure.site != 0 || failure.kind == FailureKind::exception ? symptom_of(failure) : 0;
}

bool is_the_targets_own(const Failure& failure) {
  return failure.kind != FailureKind::mismatch && place_of(failure) != 0;
}

std::string statement_of(const Failure& failure) {
  const std::vector<std::string> statements = statements_of(failure);
  return statements.empty() ? "" : stored_form(statements.front());
}

bool is_at_statement(const Failure& failure, const std::string& statement) {
  if (statement.empty()) return true;
  const std::vector<std::string> now = statements_of(failure);
  return now.empty() || std::ranges::count(now, essence_of(statement), essence_of) > 0;
}

}  // namespace sf::runner
