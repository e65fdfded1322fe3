#include "fuzz/search/kept_cases.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "fuzz/corpus/expectation.h"
#include "fuzz/corpus/place.h"
#include "fuzz/corpus/requirement.h"
#include "fuzz/engine/plain.h"
#include "fuzz/engine/text.h"
#include "fuzz/property/backend.h"
#include "fuzz/property/errors.h"
#include "fuzz/property/registry.h"
#include "fuzz/search/search.h"
#include "fuzz/workers/death.h"
#include "fuzz/workers/interrupt.h"

namespace sf::runner {
namespace {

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

constexpr const char* stale_reason =
    "the case no longer makes the input that was saved: the file, the signature or the "
    "generator has changed. If it still tests what it should, delete its \"digest\"";

bool is_stale(const CaseFile& file, const Shown& shown) {
  return !file.digest.empty() && file.digest != shown.digest;
}

Stored build_unless_stale(CaseRunner& cases, const CaseFile& file) {
  Stored stored = build_stored(cases, file, true);
  if (is_stale(file, stored.shown)) throw InputError(file.path + ": " + stale_reason);
  return stored;
}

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

void expect_requirements_met(const CaseFile& file, const Settings& settings) {
  const std::string reason = unmet_requirement(file, settings);
  if (!reason.empty()) throw CannotRun(file.path + ": " + reason);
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
  if (!reply.built) throw InputError(file.path + ": case: the generator discards it as not valid");
  check_condition(file, reply.built->dims);
  return {std::move(*reply.built), std::move(reply.shown)};
}

Verdict run_stored(CaseRunner& cases, const CaseFile& file, const engine::Case& item) {
  Verdict verdict =
      expects_kind(file, FailureKind::timeout)
          ? cases.run({.tree = item.tree, .full_report = true}, cases.settings().timeout)
          : cases.run_in_full(item.tree);
  if (const auto reason = refusal_in(verdict.unchecked))
    throw InputError(file.path + ": " + *reason);
  if (verdict.outcome == Outcome::discard) {
    throw DiscardedCase(file.path + ": case: the check discards it, so it tests nothing");
  }
  return verdict;
}

std::string unmet_requirement(const CaseFile& file, const Settings& settings) {
  const Abilities abilities{.device = settings.device,
                            .torch_version = current_backend().torch_version(),
                            .sanitizers = settings.fuzzer != nullptr};
  for (const std::string& requirement : file.requirements) {
    if (std::string reason = why_unmet(requirement, abilities); !reason.empty()) return reason;
  }
  if (settings.device == "cpu" && find_property(file.property).needs_device) {
    return "compares a device with the CPU, and so requires --device cuda or simt";
  }
  return {};
}

void replay_into(Result& result, CaseRunner& cases, const CaseFile& file) {
  const auto [item, shown] = build_stored(cases, file, true);
  if (is_stale(file, shown)) {
    result.status = Status::stale;
    result.reason = stale_reason;
    return;
  }
  const Verdict verdict = run_stored(cases, file, item);
  result.cases = 1;
  if (verdict.outcome == Outcome::pass) {
    result.status = file.expects_failure ? Status::fixed : Status::pass;
    if (file.expects_failure) result.shown = shown;
    return;
  }
  Finding finding{.failure = verdict.failure,
                  .fingerprint = fingerprint(file.property, verdict.failure),
                  .item = item,
                  .shown = shown};
  if (is_expected(file, verdict.failure, cases.settings())) {
    finding.known = as_known(file, item);
  } else {
    finding = cases.confirm(item, verdict.failure);
    if (file.expects_failure) {
      result.reason = why_unexpected(file, verdict.failure, cases.settings());
    }
  }
  finding.file = file.path;
  result.status = finding.known ? Status::known : Status::fail;
  result.findings.push_back(std::move(finding));
}

Corpus grouped_by_target(Corpus files) {
  std::map<std::string, size_t> places;
  for (const CaseFile& file : files) {
    places.try_emplace(target_of(file.property), places.size());
  }
  std::ranges::stable_sort(
      files, {}, [&](const CaseFile& file) { return places.at(target_of(file.property)); });
  return files;
}

Result replay(WorkerPool& pool, const CaseFile& file) {
  const auto start = Clock::now();
  Result result{
      .id = file.property, .reason = unmet_requirement(file, pool.settings()), .file = file.path};
  CaseRunner cases(pool.settings(), pool.solo(), file.property);
  pool.turn_to(file.property);
  try {
    if (result.reason.empty()) {
      replay_into(result, cases, file);
    } else {
      result.status = Status::skip;
    }
  } catch (const GeneratorError& error) {
    result.status = Status::error;
    result.reason = error.what();
  } catch (const Interrupted&) {
    result.status = Status::incomplete;
    result.reason = "interrupted";
  }
  if (result.status != Status::pass && result.status != Status::skip) pool.mark_suspect();
  result.seconds = Seconds(Clock::now() - start).count();
  return result;
}

Result shrink(WorkerPool& pool, const CaseFile& file, const Corpus& corpus) {
  expect_requirements_met(file, pool.settings());
  const std::unique_ptr<Search> search = random_search(pool, file.property, corpus);
  if (!search->take_up(file)) {
    throw InputError(file.path + ": the case passes, so there is nothing to shrink");
  }
  Result result = search->result();
  result.cases = 1;
  return result;
}

CaseFile as_corpus_case(WorkerPool& pool, CaseFile file) {
  expect_requirements_met(file, pool.settings());
  pool.solo().retire();
  CaseRunner cases(pool.settings(), pool.solo(), file.property);
  const auto [item, shown] = build_unless_stale(cases, file);
  const Verdict verdict = run_stored(cases, file, item);
  if (verdict.outcome == Outcome::fail) {
    expect_crash_to_be_the_cases(cases, file, item, verdict.failure);
  }
  file.tree = to_plain(item.tree);
  if (std::exchange(file.fuzz_input, std::nullopt) &&
      verdict.failure.kind == FailureKind::sanitizer) {
    file.requirements.emplace_back(needs_sanitizers);
  }
  file.digest = shown.digest;
  file.expects_failure = verdict.outcome == Outcome::fail;
  file.fingerprint = file.expects_failure ? fingerprint(file.property, verdict.failure) : "";
  file.statement = file.expects_failure ? statement_of(verdict.failure, pool.settings()) : "";
  return file;
}

}  // namespace sf::runner
