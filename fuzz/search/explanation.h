// Explains a finding with the help of a worker.
#pragma once

#include "fuzz/workers/case_runner.h"

namespace sf::runner {

/// Adds the operator, the rule and the nearest pass, as far as Settings::explain_time allows.
void add_explanation(CaseRunner& cases, Finding& finding);

}  // namespace sf::runner
