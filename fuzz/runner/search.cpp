#include "fuzz/runner/search.h"

#include <fmt/format.h>

#include "fuzz/runner/errors.h"
#include "fuzz/runner/interrupt.h"

namespace sf::runner {
namespace {

std::string all_discarded(const Result& result) {
  return fmt::format("no case was accepted: all {} were discarded", result.discarded);
}

}  // namespace

Search::Search(Pool& pool, const std::string& property, const Corpus& corpus)
    : pool_(pool),
      corpus_(corpus),
      prober_(pool.settings(), pool.solo(), property),
      result_{.id = property} {}

void Search::guarded(const std::function<void()>& work) {
  taken_up_ = Clock::now();
  pool_.turn_to(id());
  try {
    if (!triage_) triage_.emplace(prober_, known_faults(prober_, corpus_));
    work();
  } catch (const GeneratorError& error) {
    give_up(error.what());
  } catch (const Interrupted&) {
    result_.status = Status::incomplete;
    result_.reason = "interrupted";
  }
  if (result_.status != Status::pass || !triage_->findings().empty()) pool_.mark_suspect();
  result_.seconds = effort(0).seconds;
}

void Search::give_up(std::string reason, Status status) {
  result_.status = status;
  result_.reason = std::move(reason);
}

void Search::advance(const Budget& budget) {
  if (is_over()) return;
  guarded([&] {
    run(budget);
    is_spent_ = is_spent_ || result_.cases + result_.discarded >= budget.cases;
    if (result_.cases == 0 && (is_spent_ || result_.discarded >= 1000)) {
      throw GeneratorError(all_discarded(result_));
    }
  });
}

bool Search::take_up(const store::CaseFile& file) {
  bool passes = false;
  guarded([&] {
    engine::Case item = build_stored(prober_, file).item;
    const Verdict verdict = run_stored(prober_, file, item);
    passes = verdict.outcome == Outcome::pass;
    if (!passes) triage_->add(verdict, effort(1), [&] { return item; });
  });
  return !passes;
}

void Search::run_kept_cases() {
  for (const store::CaseFile& file : corpus_) {
    if (is_over()) return;
    if (file.property == id() && unmet_requirement(file, pool_.settings()).empty()) {
      guarded([&] { run_kept_case(file); });
    }
  }
}

void Search::run_kept_case(const store::CaseFile& file) {
  const auto warn = [&](std::string_view text) {
    result_.warnings.push_back(fmt::format("{}: {}", file.path, text));
  };
  engine::Case item = build_unless_stale(prober_, file).item;
  const Verdict verdict = run_stored(prober_, file, item);
  if (verdict.outcome == Outcome::pass) {
    if (!file.expects_failure) return;
    warn(
        R"(this known fault is fixed. Set its "expect" to "pass", or the fault can return unseen)");
  } else if (is_expected(file, verdict.failure)) {
    if (file.fingerprint.empty())
      result_.warnings.push_back(lacks_fingerprint(file, verdict.failure));
    // What the failure left in the process must not be blamed on another case.
    pool_.solo().retire();
  } else {
    warn(file.expects_failure ? "this known fault now fails in another way"
                              : "this kept case fails");
    triage_->add(verdict, effort(1), [&] { return item; });
  }
}

Effort Search::effort(int64_t calls) const {
  return {.calls = calls, .seconds = result_.seconds + Seconds(Clock::now() - taken_up_).count()};
}

engine::Case Search::rebuilt(BuildRequest request) {
  std::optional<engine::Case> item = prober_.build(std::move(request)).built;
  if (!item) {
    throw GeneratorError(
        "the generator gave two results for the same draws; it must take all its "
        "variety from its Source");
  }
  return std::move(*item);
}

bool Search::should_stop(const Budget& budget) {
  result_.reason = triage_->reason_to_stop();
  if (!result_.reason.empty() && new_findings() == 0) result_.status = Status::incomplete;
  is_spent_ = budget.ends_at_first_finding && new_findings() > 0;
  return is_over();
}

Result Search::result() const {
  Result result = result_;
  if (triage_) result.findings = triage_->findings();
  if (new_findings() > 0) {
    result.status = Status::fail;
  } else if (result.status == Status::pass && !result.findings.empty()) {
    result.status = Status::known;
  } else if (result.status == Status::pass && result.cases == 0) {
    result.status = result.discarded > 0 ? Status::error : Status::incomplete;
    result.reason = result.discarded > 0
                        ? all_discarded(result)
                        : "no case ran in the time given; raise --time or select fewer properties";
  }
  return result;
}

}  // namespace sf::runner
