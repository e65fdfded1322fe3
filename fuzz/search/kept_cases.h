// Runs case files. corpus/expectation.h says what each outcome means.
#pragma once

#include "fuzz/search/findings.h"

namespace sf::runner {

/// A file that is stale or skipped has that status. Throws GeneratorError.
Result replay(CaseRunner& cases, const CaseFile& file);

/// The property's own, and the exceptions that other properties of its contract know. It runs each,
/// to learn where it fails in this build.
KnownFaults known_faults(CaseRunner& cases, const Corpus& corpus);

/// The file as a corpus should hold it: in its shortest form, with its digest, and expecting
/// whatever it does now. Throws CannotRun if the worker may have been killed from outside.
CaseFile as_corpus_case(CaseRunner& cases, CaseFile file);

/// The first of the file's `requires` that this run does not meet; empty if it meets all.
std::string unmet_requirement(const CaseFile& file, Properties properties,
                              const Settings& settings);

struct Stored {
  engine::Case item;
  Shown shown;
};
/// Throws InputError for a file that does not fit its generator.
Stored build_stored(CaseRunner& cases, const CaseFile& file, bool show = false);

/// Calls `work` on a result for the file, unless a requirement is unmet. What `work` throws because
/// of the file becomes the result's status.
Result result_for(CaseRunner& cases, const CaseFile& file,
                  const std::function<void(Result&)>& work);

}  // namespace sf::runner
