#include "fuzz/search/kept_cases.h"

#include <fmt/format.h>

#include "fuzz/corpus/place.h"
#include "fuzz/corpus/requirement.h"
#include "fuzz/engine/plain.h"
#include "fuzz/property/backend.h"
#include "fuzz/property/errors.h"
#include "fuzz/workers/death.h"

namespace sf::runner {
namespace {

/// A worker that is killed from outside looks like a crash, and must not be kept as one.
void expect_crash_to_be_the_cases(CaseRunner& cases, const CaseFile& file, const engine::Case& item,
                                  const Failure& failure) {
  const std::string found = fingerprint(file.property, failure);
  if (failure.kind != FailureKind::crash || found == file.fingerprint) return;
  if (!may_come_from_outside(failure)) {
    const Verdict again = cases.run(item.tree);
    if (again.outcome == Outcome::fail && fingerprint(file.property, again.failure) == found)
      return;
  }
  throw CannotRun(fmt::format(
      "{}: the worker ended ({}), and the cause may lie outside the case, so nothing was written. "
      "Try again, or `shrink` the case and add that finding",
      file.path, failure.cause));
}

Verdict run_stored(CaseRunner& cases, const CaseFile& file, const engine::Case& item) {
  // An expected hang needs no proof that it is no warm-up.
  const bool expects_hang =
      file.expects_failure &&
      file.fingerprint == fingerprint(file.property, {.kind = FailureKind::timeout});
  return expects_hang
             ? cases.run({.tree = item.tree, .full_report = true}, cases.settings().timeout)
             : cases.run_in_full(item.tree);
}

}  // namespace

Stored build_stored(CaseRunner& cases, const CaseFile& file, bool show) {
  Reply reply;
  try {
    using From = BuildRequest::From;
    reply = cases.build({.from = file.fuzz_input ? From::fuzz_input : From::stored,
                         .tree = file.tree,
                         .input = file.fuzz_input.value_or(""),
                         .show = show});
  } catch (const engine::CaseError& error) {
    throw InputError(file.path + ": " + error.what());
  }
  if (const auto reason = skip_in(reply.verdict.unchecked)) throw Skipped(*reason);
  if (!reply.built) throw InputError(file.path + ": case: the generator discards it as not valid");
  check_condition(file, reply.built->dims);
  return {std::move(*reply.built), std::move(reply.shown)};
}

std::string unmet_requirement(const CaseFile& file, Properties properties,
                              const Settings& settings) {
  const Abilities abilities{.device = std::string(settings.device.name),
                            .torch_version = current_backend().torch_version(),
                            .sanitizers = settings.has_sanitizers()};
  for (const std::string& requirement : file.requirements) {
    if (std::string reason = why_unmet(requirement, abilities); !reason.empty()) return reason;
  }
  if (settings.device.is_cpu() && find_property(properties, file.property).needs_device) {
    return "compares a device with the CPU, and so requires --device cuda or simt";
  }
  return {};
}

Result result_for(CaseRunner& cases, const CaseFile& file,
                  const std::function<void(Result&)>& work) {
  const auto start = Clock::now();
  Result result{
      .id = file.property, .device = std::string(cases.settings().device.name), .file = file.path};
  try {
    const std::string unmet = unmet_requirement(file, cases.pool().properties(), cases.settings());
    if (!unmet.empty()) throw Skipped(unmet);
    work(result);
  } catch (const Skipped& skipped) {
    result.status = Status::skip;
    result.reason = skipped.what();
  } catch (const InputError& error) {
    result.status = Status::stale;
    result.reason = error.what();
  }
  result.seconds = Seconds(Clock::now() - start).count();
  return result;
}

Result replay(CaseRunner& cases, const CaseFile& file) {
  return result_for(cases, file, [&](Result& result) {
    const auto [item, shown] = build_stored(cases, file, true);
    result.reason = why_stale(file, shown);
    result.status = Status::stale;
    if (!result.reason.empty()) return;
    const Verdict verdict = run_stored(cases, file, item);
    result.status = status_of(file, verdict);
    result.cases = 1;
    if (result.status == Status::fixed) result.shown = shown;
    if (verdict.outcome != Outcome::fail) return;

    const bool is_known = result.status == Status::known;
    Finding& finding =
        result.findings.emplace_back(is_known ? finding_of(cases, item, verdict.failure)
                                              : confirm(cases, item, verdict.failure));
    finding.file = file.path;
    if (is_known) {
      finding.known = as_known(file, item);
    } else if (file.expects_failure) {
      result.reason = why_unexpected(file, verdict.failure, cases.settings().command);
    }
  });
}

CaseFile as_corpus_case(CaseRunner& cases, CaseFile file) {
  const std::string unmet = unmet_requirement(file, cases.pool().properties(), cases.settings());
  if (!unmet.empty()) throw CannotRun(file.path + ": " + unmet);
  cases.stop_worker();
  const auto [item, shown] = build_stored(cases, file, true);
  if (const std::string why = why_stale(file, shown); !why.empty())
    throw InputError(file.path + ": " + why);
  const Verdict verdict = run_stored(cases, file, item);
  const Status status = status_of(file, verdict);
  file.expects_failure = status == Status::fail || status == Status::known;
  if (file.expects_failure) expect_crash_to_be_the_cases(cases, file, item, verdict.failure);
  file.tree = to_plain(item.tree);
  if (std::exchange(file.fuzz_input, std::nullopt) &&
      verdict.failure.kind == FailureKind::sanitizer && cases.settings().has_sanitizers()) {
    file.requirements.emplace_back(needs_sanitizers);
  }
  file.digest = shown.digest;
  file.fingerprint = file.expects_failure ? fingerprint(file.property, verdict.failure) : "";
  file.statement = file.expects_failure ? statement_of(verdict.failure) : "";
  return file;
}

}  // namespace sf::runner
