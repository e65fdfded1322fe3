#include "fuzz/runner/explanation.h"

#include <algorithm>

#include "fuzz/runner/errors.h"

namespace sf::runner {
namespace {

using engine::Case;
using From = BuildRequest::From;

class WorkerLab final : public explain::Lab {
 public:
  WorkerLab(Prober& prober, const Failure& failure)
      : prober_(prober), symptom_(symptom_of(failure)) {}

  std::optional<Case> rebuild(const engine::Node& draft, int64_t max_elements) override {
    return prober_.build({.tree = draft, .max_elements = max_elements}).built;
  }
  std::optional<Case> generate(uint64_t seed, int64_t index) override {
    return prober_.build({.from = From::index, .seed = seed, .index = index}).built;
  }
  std::optional<Case> mutate(const engine::Node& parent, uint64_t seed) override {
    return prober_.build({.from = From::mutant, .seed = seed, .tree = parent}).built;
  }

  Outcome run(const Case& item) override {
    const Settings& settings = prober_.settings();
    settings.progress("explaining", ++calls_);
    const Verdict verdict =
        prober_.run({.tree = item.tree}, std::min(settings.timeout, settings.explain_time));
    if (verdict.outcome == runner::Outcome::pass) return Outcome::passes;
    if (verdict.outcome == runner::Outcome::discard) return Outcome::discarded;
    return symptom_of(verdict.failure) == symptom_ ? Outcome::fails : Outcome::other;
  }

  double time_spent() override { return (Clock::now() - start_) / prober_.settings().explain_time; }

 private:
  Prober& prober_;
  uint64_t symptom_;
  Clock::time_point start_ = Clock::now();
  int64_t calls_ = 0;
};

}  // namespace

void add_explanation(Prober& prober, Finding& finding) {
  // Experiments on a hang cost a limit each, and those on a flaky failure tell nothing.
  if (prober.settings().explain_time.count() <= 0 || finding.failure.is_slow() || finding.rate < 1)
    return;
  try {
    finding.culprit =
        prober.run({.tree = finding.item.tree, .blames_operator = true}, prober.settings().timeout)
            .culprit;
    if (finding.item.dims.empty()) return;
    WorkerLab lab(prober, finding.failure);
    finding.explanation = explain::explain(finding.item, lab);
  } catch (const GeneratorError&) {
    // A generator that breaks on an experiment takes nothing from the finding.
    return;
  }
}

}  // namespace sf::runner
