// Explains a finding with the help of a worker.
#include <algorithm>

#include "fuzz/engine/large/large.h"
#include "fuzz/property/errors.h"
#include "fuzz/search/findings.h"

namespace sf::runner {
namespace {

using engine::Case;
using From = BuildRequest::From;

class WorkerExecutor final : public explain::Executor {
 public:
  WorkerExecutor(CaseRunner& cases, const Failure& failure)
      : cases_(cases), symptom_(symptom_of(failure)) {}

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
    const Settings& settings = cases_.settings();
    settings.progress("explaining", ++calls_);
    const Verdict verdict =
        cases_.run({.tree = item.tree}, std::min(settings.timeout, settings.time_to_explain()));
    if (verdict.outcome == runner::Outcome::pass) return Outcome::passes;
    if (verdict.outcome == runner::Outcome::discard) return Outcome::discarded;
    return symptom_of(verdict.failure) == symptom_ ? Outcome::fails : Outcome::other;
  }

  double time_spent() override {
    return (Clock::now() - start_) / cases_.settings().time_to_explain();
  }

 private:
  CaseRunner& cases_;
  uint64_t symptom_;
  Clock::time_point start_ = Clock::now();
  int64_t calls_ = 0;
};

}  // namespace

void add_explanation(CaseRunner& cases, const Case& item, Finding& finding) {
  // Fresh cases never come near it.
  if (is_very_large(item.tree)) return;
  // Experiments on a hang cost a limit each, and those on a flaky failure tell nothing.
  if (cases.settings().time_to_explain().count() <= 0 || finding.failure.is_slow() ||
      finding.rate < 1)
    return;
  try {
    finding.op =
        cases.run({.tree = item.tree, .blames_operator = true}, cases.settings().timeout).culprit;
    if (item.dims.empty()) return;
    WorkerExecutor executor(cases, finding.failure);
    finding.explanation = explain::explain(item, executor);
  } catch (const GeneratorError&) {
    // A generator that breaks on an experiment takes nothing from the finding.
    return;
  }
}

}  // namespace sf::runner
