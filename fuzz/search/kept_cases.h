// A supervisor's work on case files. A file that does not fit its generator throws InputError.
#pragma once

#include <string>
#include <vector>

#include "fuzz/corpus/case_file.h"
#include "fuzz/workers/case_runner.h"
#include "fuzz/workers/pool.h"

namespace sf::runner {

using Corpus = std::vector<CaseFile>;

/// The order to replay in, since each change of target costs a new worker. Targets come as first
/// met, and the cases of one keep their order.
Corpus grouped_by_target(Corpus files);
Result replay(WorkerPool& pool, const CaseFile& file);
/// The file's own finding comes first, then any other met on the way.
Result shrink(WorkerPool& pool, const CaseFile& file, const Corpus& corpus);
/// The file as a corpus should hold it: in its shortest form, with its digest, and expecting
/// whatever it does now. Throws CannotRun if the worker may have been killed from outside.
CaseFile as_corpus_case(WorkerPool& pool, CaseFile file);

/// The first of the file's `requires` that this run does not meet; empty if it meets all.
std::string unmet_requirement(const CaseFile& file, const Settings& settings);

struct Stored {
  engine::Case item;
  Shown shown;
};
Stored build_stored(CaseRunner& cases, const CaseFile& file, bool show = false);
Verdict run_stored(CaseRunner& cases, const CaseFile& file, const engine::Case& item);
/// Gives `result` the status, and any finding, that the file's expectation and its outcome make.
void replay_into(Result& result, CaseRunner& cases, const CaseFile& file);
/// The property's own, and the exceptions that other properties of its contract know.
KnownFaults known_faults(CaseRunner& cases, const Corpus& corpus);

}  // namespace sf::runner
