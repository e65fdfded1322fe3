#include "fuzz/search/search.h"

#include <fmt/format.h>

#include <algorithm>

#include "fuzz/corpus/place.h"
#include "fuzz/engine/hash.h"
#include "fuzz/property/errors.h"
#include "fuzz/search/guards.h"
#include "fuzz/search/very_large.h"
#include "fuzz/workers/process.h"

namespace sf::runner {
namespace {

std::string_view warning_for(const CaseFile& file, const Result& kept) {
  if (kept.status == Status::fixed) {
    return R"(this known fault is fixed. Set its "expect" to "pass", or the fault can return unseen)";
  }
  if (kept.status != Status::fail) return {};
  return file.expects_failure ? std::string_view(kept.reason) : "this kept case fails";
}

}  // namespace

Search::Search(const SearchContext& context, const std::string& property)
    : context_(context), cases_(context.pool, property), result_{.id = property} {}

void Search::guarded(const std::function<void()>& work) {
  taken_up_ = Clock::now();
  pool().turn_to(id());
  try {
    if (!triage_) triage_.emplace(cases_, known_faults(cases_, context_.corpus), context_.history);
    work();
  } catch (const GeneratorError& error) {
    give_up(error.what());
  } catch (const InputError& error) {
    give_up(error.what(), Status::stale);
  } catch (const Interrupted&) {
    give_up("interrupted", Status::incomplete);
  }
  if (result_.status != Status::pass || !triage_->findings().empty()) pool().mark_suspect();
  result_.seconds = effort(0).seconds;
}

void Search::give_up(std::string reason, Status status) {
  result_.status = status;
  result_.reason = std::move(reason);
}

void Search::advance(const Budget& budget) {
  is_spent_ = is_spent_ || (pool().settings().fail_fast && new_findings() > 0);
  if (is_over()) return;
  guarded([&] {
    run(budget);
    is_spent_ = is_spent_ || result_.cases + result_.discarded >= budget.cases;
    if (result_.cases > 0 || !(is_spent_ || result_.discarded >= 1000)) return;
    if (unchecked_.skip_reason().empty())
      throw GeneratorError(unchecked_.shortfall(0, result_.discarded));
    give_up(unchecked_.skip_reason(), Status::skip);
  });
}

void Search::try_very_large(Clock::time_point deadline) {
  if (!result_.reason.empty() || new_findings() > 0) return;
  guarded([&] {
    result_.very_large = try_very_large_cases(
        cases_, *triage_, deadline, [&](int64_t calls) { return effort(result_.cases + calls); });
  });
}

Result Search::take_up(const CaseFile& file, int tries) {
  std::optional<Result> taken;
  guarded([&] {
    taken = result_for(cases_, file, [&](Result& result) {
      if (triage_->is_full()) throw Skipped("the property has too many findings to take up more");
      const Stored stored = build_stored(cases_, file, true);
      result.cases = 1;
      for (int tried = 0; tried < tries; ++tried) {
        const Verdict verdict = cases_.run_in_full(stored.item.tree);
        result.status = status_of({.path = file.path}, verdict);
        if (result.status != Status::fail) continue;
        triage_->add(verdict, effort(1), [&] { return stored.item; });
        if (!triage_->findings().empty() || triage_->new_findings() > 0) return;
      }
      // A pass on another input clears nothing.
      result.reason = why_stale(file, stored.shown);
      result.status = result.reason.empty() ? Status::fixed : Status::stale;
      result.shown = stored.shown;
    });
  });
  return taken.value_or(
      Result{.id = id(), .file = file.path, .status = result_.status, .reason = result_.reason});
}

void Search::run_kept_cases() {
  for (const CaseFile& file : context_.corpus) {
    if (file.property == id() && !is_over()) guarded([&] { run_kept_case(file); });
  }
}

void Search::run_kept_case(const CaseFile& file) {
  Result kept = replay(cases_, file);
  if (kept.status == Status::stale) throw InputError(reason_with_file(kept));
  if (const std::string_view warning = warning_for(file, kept); !warning.empty()) {
    warn(fmt::format("{}: {}", file.path, warning));
  }
  if (kept.status == Status::skip &&
      unmet_requirement(file, pool().properties(), pool().settings()).empty()) {
    warn(fmt::format("{}: its test skips this case: {}", file.path, kept.reason));
  }
  if (kept.findings.empty()) return;
  const Finding& finding = kept_findings_.emplace_back(std::move(kept.findings.front()));
  // What the failure left in the process must not be blamed on another case.
  if (finding.known) return cases_.stop_worker();
  triage_->add({.outcome = Outcome::fail, .failure = finding.failure}, effort(1),
               [&] { return build_stored(cases_, file).item; });
}

std::vector<Finding> Search::findings() const {
  std::vector<Finding> all = triage_ ? triage_->findings() : std::vector<Finding>();
  for (const Finding& kept : kept_findings_) {
    const auto is_alike = [&](const Finding& other) {
      return other.fingerprint == kept.fingerprint &&
             other.known.has_value() == kept.known.has_value() &&
             place_of(other.failure) == place_of(kept.failure);
    };
    if (std::ranges::none_of(all, is_alike)) all.push_back(kept);
  }
  return all;
}

int64_t Search::new_findings() const {
  const bool has_regressed =
      std::ranges::any_of(kept_findings_, [](const Finding& finding) { return !finding.known; });
  return std::max<int64_t>(triage_ ? triage_->new_findings() : 0, has_regressed ? 1 : 0);
}

Effort Search::effort(int64_t calls) const {
  return {.calls = calls, .seconds = result_.seconds + Seconds(Clock::now() - taken_up_).count()};
}

engine::Case Search::rebuilt(BuildRequest request) {
  std::optional<engine::Case> item = cases_.build(std::move(request)).built;
  if (!item) {
    throw GeneratorError(
        "the generator gave two results for the same draws; it must take all its "
        "variety from its Source");
  }
  return std::move(*item);
}

std::optional<int64_t> Search::flip_guards(Tracing tracing, int64_t cases_run, Budget most,
                                           const std::function<void(const engine::Case&)>& keep) {
  int64_t checked = 0;
  const auto check = [&](const engine::Case& item) {
    const Answer answer = pool().ask({id(), RunRequest{.tree = item.tree}});
    throw_if_error(answer);
    const Verdict& verdict = answer.reply.verdict;
    unchecked_.add(verdict.outcome != Outcome::discard, verdict.unchecked);
    ++(verdict.outcome == Outcome::discard ? result_.discarded : result_.cases);
    if (verdict.outcome == Outcome::pass && keep) keep(item);
    if (verdict.outcome == Outcome::fail)
      triage_->add(verdict, effort(result_.cases), [&] { return item; });
    // After a known hang, the next cases on its path would each cost a timeout.
    const bool ends =
        verdict.outcome == Outcome::fail && (should_stop() || verdict.failure.is_slow());
    return Checked{++checked < most.cases && !ends, verdict.failure.unreached_calls};
  };
  const GuardSearch search{.tracing = tracing,
                           .seed = engine::combine(pool().settings().seed, id()),
                           .cases_run = cases_run,
                           .most_cases = most.cases,
                           .avoid = triage_->conditions_to_avoid(/*or_crash=*/true),
                           .check = check,
                           .is_out_of_time = [&] { return most.out_of_time(); }};
  if (most.cases > 0 && !search_by_guards(cases_, search)) return std::nullopt;
  return checked;
}

bool Search::should_stop() {
  result_.reason = triage_->reason_to_stop();
  if (!result_.reason.empty() && new_findings() == 0) result_.status = Status::incomplete;
  is_spent_ = pool().settings().fail_fast && new_findings() > 0;
  return is_over();
}

Result Search::result() const {
  Result result = result_;
  result.findings = findings();
  std::ranges::copy(unchecked_.warnings(), std::back_inserter(result.warnings));
  if (new_findings() > 0) {
    result.status = Status::fail;
    if (const std::string& first = triage_->first_reported_under(); !first.empty()) {
      result.reason = fmt::format("fails as {} does{}{}", first, result.reason.empty() ? "" : "; ",
                                  result.reason);
    }
    return result;
  }
  if (result.status != Status::pass) return result;
  // The cases that a known fault covers may be skipped, and they end before the later checks.
  const bool has_met_known = triage_ && !triage_->findings().empty();
  if (has_met_known || (result.cases > 0 && !result.findings.empty())) {
    result.status = Status::known;
  } else if (result.cases + result.discarded == 0) {
    result.status = Status::incomplete;
    result.reason = "no case ran in the time given; raise --time or select fewer properties";
  } else if (const std::string reason = unchecked_.shortfall(result.cases, result.discarded);
             !reason.empty()) {
    // A few cases say nothing against the generator or the checks.
    const bool lacks_time = !is_spent_ && result.cases + result.discarded < 100;
    result.status = lacks_time ? Status::incomplete : Status::error;
    result.reason = lacks_time ? "too few cases ran in the time given, and " + reason : reason;
  }
  return result;
}

}  // namespace sf::runner
