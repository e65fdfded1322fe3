#include "fuzz/corpus/expectation.h"

#include <fmt/format.h>

#include "fuzz/corpus/escape.h"
#include "fuzz/corpus/place.h"
#include "fuzz/engine/text.h"

namespace sf::runner {
namespace {

/// It runs nothing, so it also serves the tests that only pytest or GoogleTest can run.
std::string command_to_record(const CaseFile& file, const Failure& failure,
                              const Settings& settings) {
  const std::string statement = statement_of(failure, settings);
  return fmt::format("{} corpus add {} --fingerprint {}{}", settings.command, shell_word(file.path),
                     fingerprint(file.property, failure),
                     statement.empty() ? "" : " --statement " + shell_word(statement));
}

}  // namespace

bool is_expected(const CaseFile& file, const Failure& failure, const Settings& settings) {
  return file.expects_failure && file.fingerprint == fingerprint(file.property, failure) &&
         is_at_statement(failure, file.statement, settings);
}

std::string why_unexpected(const CaseFile& file, const Failure& failure, const Settings& settings) {
  if (file.fingerprint.empty()) {
    return fmt::format(
        "this known fault has no fingerprint, so it covers nothing. If this {} is the fault, "
        "record it with\n  {}",
        name_of(failure.kind), command_to_record(file, failure, settings));
  }
  if (file.fingerprint != fingerprint(file.property, failure)) {
    return "this known fault now fails in another way";
  }
  return fmt::format(
      "this known fault now fails in another place than `{}`. If that statement was only edited, "
      "record it with\n  {}",
      engine::excerpt(file.statement, 200), command_to_record(file, failure, settings));
}

bool expects_kind(const CaseFile& file, FailureKind kind) {
  return file.expects_failure && file.fingerprint == fingerprint(file.property, {.kind = kind});
}

KnownFault as_known(const CaseFile& file, const engine::Case& item) {
  return {.file = file.path,
          .note = file.note,
          .fingerprint = file.fingerprint,
          .when = file.when,
          .item = item};
}

}  // namespace sf::runner
