#include "fuzz/workers/case_runner.h"

#include "fuzz/engine/large/large.h"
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
  if (is_very_large(request.tree))
    return build_very_large(std::move(request), Clock::time_point::max()).reply;
  Answer answer = worker_.call({property_, std::move(request)}, settings_.timeout);
  throw_if_error(answer);
  return std::move(answer.reply);
}

Shown CaseRunner::show(const engine::Node& tree) {
  return build({.tree = tree, .show = true}).shown;
}

Verdict CaseRunner::run(RunRequest request, Seconds timeout) {
  if (is_very_large(request.tree))
    return run_very_large(std::move(request), timeout, Clock::time_point::max()).reply.verdict;
  Answer answer = worker_.call({property_, std::move(request)}, timeout);
  throw_if_error(answer);
  return std::move(answer.reply.verdict);
}

std::optional<std::vector<engine::Expression>> CaseRunner::guards(const engine::Case& item,
                                                                  Tracing tracing) {
  if (!can_trace_guards()) return std::nullopt;
  const Answer answer = pool_.tracer().call({property_, GuardsRequest{item.tree, tracing}},
                                            warm_up_limit(settings_.timeout));
  if (!answer.reply.guards) return std::nullopt;
  std::vector<engine::Expression> guards;
  for (const std::string& text : *answer.reply.guards) {
    try {
      engine::Expression guard(text);
      if (!guard.names().empty() && guard.holds(item.dims)) guards.push_back(std::move(guard));
    } catch (const engine::ExpressionError&) {
      // Such as one with a number of over 64 bits.
      continue;
    }
  }
  return guards;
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

}  // namespace sf::runner
