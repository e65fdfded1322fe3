#include "fuzz/runner/prober.h"

#include "fuzz/engine/order.h"
#include "fuzz/runner/errors.h"

namespace sf::runner {

void throw_if_error(const Answer& answer) {
  if (answer.died && answer.activity != Seat::Activity::checking) {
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

Reply Prober::build(BuildRequest request) {
  Answer answer = worker_.call({property_, std::move(request)}, settings_.timeout);
  throw_if_error(answer);
  return std::move(answer.reply);
}

Shown Prober::show(const engine::Node& tree) { return build({.tree = tree, .show = true}).shown; }

Verdict Prober::run(RunRequest request, Seconds timeout) {
  Answer answer = worker_.call({property_, std::move(request)}, timeout);
  throw_if_error(answer);
  return std::move(answer.reply.verdict);
}

Finding Prober::confirm(const engine::Case& item, const Failure& failure, const KnownFault* known) {
  Finding finding{.failure = failure, .fingerprint = fingerprint(property_, failure), .item = item};
  const bool is_slow = failure.is_slow();
  const int runs_to_trust = is_slow || known != nullptr ? 1 : 4;
  const int runs_for_a_rate = is_slow ? 4 : 20;
  int runs = 0;
  int recurred = 0;
  for (; runs < (recurred == runs ? runs_to_trust : runs_for_a_rate); ++runs) {
    settings_.progress("confirming", runs);
    worker_.retire();
    const Verdict verdict =
        run({.tree = item.tree, .full_report = recurred == 0}, settings_.timeout);
    if (verdict.outcome != Outcome::fail || symptom_of(verdict.failure) != symptom_of(failure))
      continue;
    if (recurred++ == 0) finding.failure = verdict.failure;
  }
  finding.rate = static_cast<double>(recurred) / runs;
  finding.shown = show(item.tree);
  constexpr int64_t most_kept_elements = 1 << 20;
  if (settings_.keeps_inputs && complexity(item.tree).array_elements <= most_kept_elements)
    finding.inputs = inputs(item.tree);
  if (known != nullptr) finding.known = *known;
  return finding;
}

}  // namespace sf::runner
