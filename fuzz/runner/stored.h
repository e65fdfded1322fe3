// A supervisor's work on case files. A file that does not fit its generator throws InputError.
#pragma once

#include <string>
#include <vector>

#include "fuzz/runner/pool.h"
#include "fuzz/runner/prober.h"
#include "fuzz/store/case_file.h"

namespace sf::runner {

using Corpus = std::vector<store::CaseFile>;

/// The order to replay in, since each change of target costs a new worker. Targets come as first
/// met, and the cases of one keep their order.
Corpus grouped_by_target(Corpus files);
Result replay(Pool& pool, const store::CaseFile& file);
/// The file's own finding comes first, then any other met on the way.
Result shrink(Pool& pool, const store::CaseFile& file, const Corpus& corpus);
/// The file as a corpus should hold it: in its shortest form, with its digest, and expecting
/// whatever it does now. Throws CannotRun if the worker may have been killed from outside.
store::CaseFile as_corpus_case(Pool& pool, store::CaseFile file);

/// The first of the file's `requires` that this run does not meet; empty if it meets all.
std::string unmet_requirement(const store::CaseFile& file, const Settings& settings);

struct Stored {
  engine::Case item;
  Shown shown;
};
Stored build_stored(Prober& prober, const store::CaseFile& file, bool show = false);
Verdict run_stored(Prober& prober, const store::CaseFile& file, const engine::Case& item);
/// Gives `result` the status, and any finding, that the file's expectation and its outcome make.
void replay_into(Result& result, Prober& prober, const store::CaseFile& file);
/// The property's own, and the exceptions that other properties of its contract know.
KnownFaults known_faults(Prober& prober, const Corpus& corpus);

}  // namespace sf::runner
