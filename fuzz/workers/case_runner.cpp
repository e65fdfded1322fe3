#include "fuzz/workers/case_runner.h"

#include "fuzz/corpus/place.h"
#include "fuzz/engine/order.h"
#include "fuzz/property/errors.h"

namespace sf::runner {

void throw_if_error(const Answer& answer) {
  if (answer.died && answer.activity != WorkerState::Activity::checking) {
    const Failure& failure = answer.reply.verdict.failure;
    throw GeneratorError("the worker failed outside a check: " + failure.message +
                         (failure.output.empty() ? "" : "\n" + failure.output));
  }
  switch (answer.reply.error) {
    case Reply::Error::none:
      return;
    case Reply::Error::bad_case:
      throw engine::CaseError(answer.reply.error_message);
    case Reply::Error::cannot_run:
      throw CannotRun(answer.reply.error_message);
    case Reply::Error::generator:
      throw GeneratorError("the generator threw: " + answer.reply.error_message);
  }
}

Reply CaseRunner::build(BuildRequest request) {
  Answer answer = worker_.call({property_, std::move(request)}, settings_.timeout);
  throw_if_error(answer);
  return std::move(answer.reply);
}

Shown CaseRunner::show(const engine::Node& tree) {
  return build({.tree = tree, .show = true}).shown;
}

Verdict CaseRunner::run(RunRequest request, Seconds timeout) {
  Answer answer = worker_.call({property_, std::move(request)}, timeout);
  throw_if_error(answer);
  return std::move(answer.reply.verdict);
}

Verdict CaseRunner::run_in_full(const engine::Node& tree) {
  return unless_warming_up(run({.tree = tree, .full_report = true}, settings_.timeout), tree);
}

Verdict CaseRunner::unless_warming_up(Verdict verdict, const engine::Node& tree) {
  const auto hangs = [](const Verdict& it) { return it.failure.kind == FailureKind::timeout; };
  if (!hangs(verdict) || has_hung_) return verdict;
  settings_.progress("confirming", 0);
  const Clock::time_point start = Clock::now();
  Verdict warm = run({.tree = tree, .full_report = true}, warm_up_limit(settings_.timeout));
  const Seconds warm_up = Clock::now() - start;
  if (!warm.spoils_worker) {
    worker_.count_as_warm();
    warm = run({.tree = tree, .full_report = true}, settings_.timeout);
  }
  has_hung_ = hangs(warm);
  if (has_hung_) return verdict;
  // Twice, since the load of the machine changes.
  worker_.allow_warm_up(2 * warm_up);
  return warm;
}

Finding CaseRunner::confirm(const engine::Case& item, const Failure& failure,
                            const KnownFault* known) {
  Finding finding{.failure = failure, .fingerprint = fingerprint(property_, failure), .item = item};
  const bool is_slow = failure.is_slow();
  const int runs_to_trust = is_slow || known != nullptr ? 1 : 4;
  const int runs_for_a_rate = is_slow ? 4 : 20;
  int runs = 0;
  int recurred = 0;
  for (; runs < (recurred == runs ? runs_to_trust : runs_for_a_rate); ++runs) {
    settings_.progress("confirming", runs);
    worker_.retire();
    Verdict verdict = run({.tree = item.tree, .full_report = recurred == 0}, settings_.timeout);
    if (failure.kind != FailureKind::timeout) verdict = unless_warming_up(verdict, item.tree);
    if (verdict.outcome != Outcome::fail || symptom_of(verdict.failure) != symptom_of(failure))
      continue;
    if (recurred++ == 0) finding.failure = verdict.failure;
  }
  finding.rate = static_cast<double>(recurred) / runs;
  finding.statement = statement_of(finding.failure, settings_);
  finding.shown = show(item.tree);
  constexpr int64_t most_kept_elements = 1 << 20;
  if (settings_.keeps_inputs && complexity(item.tree).array_elements <= most_kept_elements)
    finding.inputs = inputs(item.tree);
  if (known != nullptr) finding.known = *known;
  return finding;
}

}  // namespace sf::runner
