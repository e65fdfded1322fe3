// Explains a finding with the help of a worker. The budget follows from what can be counted, so
// that a seed gives one explanation on any machine. Only a time that the user gave is a clock's.
#include <algorithm>

#include "fuzz/engine/large/large.h"
#include "fuzz/engine/order.h"
#include "fuzz/property/errors.h"
#include "fuzz/property/registry.h"
#include "fuzz/search/findings.h"

namespace sf::runner {
namespace {

using engine::Case;
using From = BuildRequest::From;

bool ends_its_worker(const Failure& failure) {
  return failure.kind == FailureKind::crash || failure.kind == FailureKind::sanitizer;
}

/// In ordinary calls. A fork is quick, and a new program or a GPU's context takes seconds.
int64_t cost_of_a_worker(const Settings& settings) {
  const bool is_a_program = settings.worker_command && !settings.worker_command().empty();
  return settings.device.is_gpu || is_a_program ? 25 : 4;
}

/// In ordinary calls, each of which takes up to some tens of milliseconds.
int64_t cost_of_a_call(const CaseRunner& cases, const Verdict& verdict, int64_t elements) {
  const explain::OperatorSummary& operators = verdict.operators;
  const bool needs_worker = verdict.spoils_worker || ends_its_worker(verdict.failure);
  return std::max({find_property(cases.pool().properties(), cases.property()).cost,
                   needs_worker ? cost_of_a_worker(cases.settings()) : 1,
                   1 + (operators.calls >> 11) + (operators.elements >> 25) + (elements >> 19)});
}

explain::Budget budget_for(const Settings& settings, int64_t cost) {
  constexpr int64_t usual_calls = 2000;
  // Enough for a rule of one condition.
  constexpr int64_t fewest_calls = 48;
  int64_t calls = usual_calls;
  // Whoever asks for few cases has a slow function.
  if (settings.cases) calls = 10 * std::clamp<int64_t>(*settings.cases, 20, usual_calls / 10);
  calls = std::max(std::min(calls, usual_calls / cost), fewest_calls);
  return {.calls = settings.explains_known ? 10 * calls : calls,
          .crash_cost = std::max<int64_t>(cost_of_a_worker(settings) / cost, 1)};
}

/// Under a time for the whole run, its explanations share half of that.
std::optional<Seconds> time_to_explain(const Settings& settings, const RunHistory& history) {
  if (settings.explain_time || !settings.time) return settings.explain_time;
  return (*settings.time / 2) - history.spent_explaining;
}

class WorkerExecutor final : public explain::Executor {
 public:
  WorkerExecutor(CaseRunner& cases, const Failure& failure, std::optional<Seconds> cap)
      : cases_(cases), symptom_(symptom_of(failure)), cap_(cap) {}

  std::optional<Case> rebuild(const engine::Node& draft, int64_t max_elements) override {
    return cases_.build({.tree = draft, .max_elements = max_elements}).built;
  }
  std::optional<Case> generate(uint64_t seed, int64_t index) override {
    return cases_.build({.from = From::index, .seed = seed, .index = index}).built;
  }
  std::optional<Case> mutate(const engine::Node& parent, uint64_t seed) override {
    return cases_.build({.from = From::mutant, .seed = seed, .tree = parent}).built;
  }

  Outcome run(const Case& item) override {
    const Verdict verdict = call({.tree = item.tree});
    if (verdict.outcome == runner::Outcome::pass) return Outcome::passes;
    // A history's dims say nothing of a failure before its last call.
    if (verdict.outcome == runner::Outcome::discard || verdict.failure.unreached_calls > 0)
      return Outcome::discarded;
    if (symptom_of(verdict.failure) == symptom_) return Outcome::fails;
    // The cap may have cut it short.
    if (verdict.failure.is_slow()) return has_spent(1) ? Outcome::discarded : Outcome::hangs;
    return verdict.spoils_worker ? Outcome::crashes : Outcome::other;
  }

  std::vector<std::string> conditions(const Case& item) override {
    const auto guards = can_trace_ ? cases_.guards(item, Tracing::watched_sizes) : std::nullopt;
    can_trace_ = guards.has_value();
    std::vector<std::string> texts;
    if (guards)
      std::ranges::transform(*guards, std::back_inserter(texts), &engine::Expression::text);
    return texts;
  }

  /// It leaves some for the operator.
  bool is_out_of_time() override { return has_spent(0.9); }

  bool has_spent(double share) const { return cap_ && Clock::now() - start_ >= share * *cap_; }

  Verdict call(RunRequest request) {
    const Settings& settings = cases_.settings();
    settings.progress("explaining", ++calls_);
    return cases_.run(std::move(request),
                      std::min(settings.timeout, cap_.value_or(Seconds::max())));
  }

 private:
  CaseRunner& cases_;
  uint64_t symptom_;
  std::optional<Seconds> cap_;
  Clock::time_point start_ = Clock::now();
  int64_t calls_ = 0;
  bool can_trace_ = cases_.can_trace_guards();
};

void explain_finding(CaseRunner& cases, const Case& item, Finding& finding,
                     std::optional<Seconds> cap) {
  const Verdict logged =
      cases.run({.tree = item.tree, .logs_operators = true}, cases.settings().timeout);
  const Failure& failure = logged.failure;
  const explain::FailureText text{.is_exception = failure.kind == FailureKind::exception,
                                  .text = failure.cause + " " + failure.message};
  std::vector<explain::Suspect> suspects = logged.operators.suspects;
  finding.op = to_string(likeliest(suspects, text));

  // Even the fewest calls would take many minutes, and more memory than the finding did.
  constexpr int64_t most_elements = int64_t{1} << 25;
  const int64_t elements = complexity(item.tree).array_elements;
  if (elements > most_elements) return;
  WorkerExecutor executor(cases, finding.failure, cap);
  finding.explanation = explain::explain(
      item, executor, budget_for(cases.settings(), cost_of_a_call(cases, logged, elements)));

  for (const engine::Node& control : std::exchange(finding.explanation.controls, {})) {
    if (executor.has_spent(1) ||
        std::ranges::none_of(likeliest(suspects, text), explain::can_be_cleared))
      break;
    const Verdict verdict = executor.call({.tree = control, .logs_operators = true});
    ++finding.explanation.calls;
    if (verdict.outcome == Outcome::pass) clear_suspects(suspects, verdict.operators);
  }
  finding.op = to_string(likeliest(suspects, text));
}

}  // namespace

void add_explanation(CaseRunner& cases, const Case& item, Finding& finding, RunHistory& history) {
  // Fresh cases never come near it.
  if (is_very_large(item.tree)) return;
  // Experiments on a hang cost a limit each, and those on a flaky failure tell nothing.
  if (cases.settings().explain_time == Seconds(0) || finding.failure.is_slow() || finding.rate < 1)
    return;
  const Clock::time_point start = Clock::now();
  try {
    explain_finding(cases, item, finding, time_to_explain(cases.settings(), history));
  } catch (const GeneratorError&) {
    // A generator that breaks on an experiment takes nothing from the finding.
    finding.explanation = {};
  }
  cases.pool().tracer().stop();
  history.spent_explaining += Clock::now() - start;
}

}  // namespace sf::runner
