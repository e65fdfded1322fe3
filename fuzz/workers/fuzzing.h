// A worker's side of a guided search.
#pragma once

#include <functional>

#include "fuzz/workers/protocol.h"
#include "fuzz/workers/tester.h"

namespace sf::runner {

/// Works until the outcomes has no more runs, or until a failure that may be news. A fuzzer cannot
/// be run twice in one process, so `finish` gets the reply and must end the process.
void serve_fuzzing(const FuzzRequest& request, Tester& tester, const Settings& settings,
                   WorkerState& state, SharedOutcomes& outcomes,
                   const std::function<void(Reply)>& finish);

}  // namespace sf::runner
