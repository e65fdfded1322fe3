#include "fuzz/corpus/expectation.h"

#include <fmt/format.h>

#include <algorithm>

#include "fuzz/corpus/escape.h"
#include "fuzz/corpus/place.h"
#include "fuzz/engine/text.h"
#include "fuzz/property/errors.h"
#include "fuzz/property/unchecked.h"

namespace sf::runner {
namespace {

/// It runs nothing, so it also serves the tests that only pytest or GoogleTest can run.
std::string command_to_record(const CaseFile& file, const Failure& failure,
                              const std::string& command) {
  const std::string statement = statement_of(failure);
  return fmt::format("{} corpus add {} --fingerprint {}{}", command, shell_word(file.path),
                     fingerprint(file.property, failure),
                     statement.empty() ? "" : " --statement " + shell_word(statement));
}

}  // namespace

Status more_urgent(Status one, Status other) {
  using enum Status;
  static constexpr std::array order = {skip, pass, fixed, known, incomplete, error, stale, fail};
  return std::ranges::find(order, one) < std::ranges::find(order, other) ? other : one;
}

std::string why_stale(const CaseFile& file, const Shown& shown) {
  if (file.digest.empty() || file.digest == shown.digest) return {};
  return "the case no longer makes the input that was saved: the file, the signature or the "
         "generator has changed. If it still tests what it should, delete its \"digest\"";
}

void check_condition(const CaseFile& file, const engine::Dims& dims) {
  if (file.when.empty()) return;
  std::vector<std::string> names;
  std::string values;
  for (const auto& dim : dims) names.push_back(dim.first);
  const engine::Expression condition(file.when);
  for (const std::string& name : condition.names()) {
    const auto value = engine::find_dim(dims, name);
    if (!value) {
      throw InputError(fmt::format("{}: when: the case has no dim \"{}\"; {}", file.path, name,
                                   engine::suggest(name, names)));
    }
    values += fmt::format("{}{}={}", values.empty() ? ", which has " : ", ", name, *value);
  }
  if (!condition.holds(dims)) {
    throw InputError(fmt::format("{}: when: \"{}\" is false for the case itself{}", file.path,
                                 file.when, values));
  }
}

Status status_of(const CaseFile& file, const Verdict& verdict) {
  if (const auto reason = refusal_in(verdict.unchecked))
    throw InputError(file.path + ": " + *reason);
  if (const auto reason = skip_in(verdict.unchecked)) throw Skipped(*reason);
  if (verdict.outcome == Outcome::discard) {
    throw InputError(
        file.path +
        ": case: the check discards it, so it tests nothing. Delete the file, or say in its "
        "\"requires\" where it applies");
  }
  if (verdict.outcome == Outcome::pass) return file.expects_failure ? Status::fixed : Status::pass;
  const bool is_expected = file.expects_failure &&
                           file.fingerprint == fingerprint(file.property, verdict.failure) &&
                           is_at_statement(verdict.failure, file.statement);
  return is_expected ? Status::known : Status::fail;
}

std::string why_unexpected(const CaseFile& file, const Failure& failure,
                           const std::string& command) {
  if (file.fingerprint.empty()) {
    return fmt::format(
        "this known fault has no fingerprint, so it covers nothing. If this {} is the fault, "
        "record it with\n  {}",
        name_of(failure.kind), command_to_record(file, failure, command));
  }
  if (file.fingerprint != fingerprint(file.property, failure)) {
    return "this known fault now fails in another way";
  }
  return fmt::format(
      "this known fault now fails in another place than `{}`. If that statement was only edited, "
      "record it with\n  {}",
      engine::excerpt(file.statement, 200), command_to_record(file, failure, command));
}

bool expects_slow_failure(const CaseFile& file) {
  const auto is_of = [&](FailureKind kind) {
    return file.fingerprint == fingerprint(file.property, {.kind = kind});
  };
  return file.expects_failure && (is_of(FailureKind::timeout) || is_of(FailureKind::memory));
}

KnownFault as_known(const CaseFile& file, const engine::Case& item) {
  return {.file = file.path,
          .note = file.note,
          .fingerprint = file.fingerprint,
          .when = file.when,
          .item = item};
}

}  // namespace sf::runner
