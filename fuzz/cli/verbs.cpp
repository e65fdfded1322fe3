#include "fuzz/cli/verbs.h"

#include <fmt/format.h>

#include <algorithm>

#include "fuzz/cli/compute_sanitizer.h"
#include "fuzz/cli/corpus_add.h"
#include "fuzz/cli/merge.h"
#include "fuzz/cli/outputs.h"
#include "fuzz/cli/repro.h"
#include "fuzz/cli/searching.h"
#include "fuzz/cli/session.h"
#include "fuzz/nightly/night.h"
#include "fuzz/runner/errors.h"
#include "fuzz/runner/interrupt.h"
#include "fuzz/runner/registry.h"

namespace sf::cli {
namespace {

using runner::Corpus;
using runner::InputError;

ExitStatus list(const Invocation& invocation) {
  const Options& options = invocation.options;
  for (const std::string& id :
       runner::select_properties(options.arguments, options.settings.device)) {
    fmt::print("{}\n", id);
  }
  return nothing_new;
}

void replay(const Invocation& invocation, record::Part& part) {
  const Options& options = invocation.options;
  const Corpus files = options.shard.share_of(cases_to_run(
      invocation, options.arguments.empty() ? std::vector{invocation.corpus} : options.arguments));
  Session session(invocation, options.settings);
  for (size_t position = 0; position < files.size(); ++position) {
    const store::CaseFile& file = files[position];
    runner::Result result{.id = file.property,
                          .status = runner::Status::incomplete,
                          .reason = "interrupted",
                          .file = file.path};
    if (!runner::was_interrupted()) {
      session.begin(position, files.size(), file.path);
      result = replay(session.pool(), file);
      session.print(result);
    }
    part.results.push_back(session.recorded(result));
  }
}

void shrink(const Invocation& invocation, record::Part& part) {
  const store::CaseFile file = one_case_to_run(invocation);
  const Corpus corpus = read_corpus(invocation);
  Session session(invocation, invocation.options.settings);
  session.begin(0, 1, file.path);
  const runner::Result result = shrink(session.pool(), file, corpus);
  session.print(result);
  part.results.push_back(session.recorded(result));
}

/// For `merge` and `report`. A shard is of no use without it, but another run is.
void leave_record(const Options& options, record::Part part, bool may_warn) {
  const record::Folder folder(options.out);
  try {
    if (std::ranges::count(folder.parts(), "nightly", &record::Part::verb) > 0) {
      throw InputError(options.out + " holds the record of a night; give another --out");
    }
    part.saved = record::milliseconds_now();
    folder.save({part});
  } catch (const std::runtime_error& error) {
    if (options.shard.count > 1) throw;
    if (!may_warn) return;
    fmt::print(stderr, "shapefuzz: no record of this run was kept: {}\n",
               report::printable(error.what()));
  }
}

ExitStatus run_cases(const Invocation& invocation, void (*work)(const Invocation&, record::Part&)) {
  const Options& options = invocation.options;
  record::Part part = new_part(options);
  part.lanes = {{.device = options.settings.device}};
  const bool is_recorded = work == search || options.shard.count > 1;
  if (work == search) runner::select_properties(options.arguments, options.settings.device);
  // Or a run that is killed would pass for the one before it.
  if (is_recorded) leave_record(options, part, /*may_warn=*/false);
  work(invocation, part);
  part.finished = !runner::was_interrupted();
  const ExitStatus status = finish_plainly(invocation, part);
  if (is_recorded) leave_record(options, part, /*may_warn=*/true);
  return status;
}

}  // namespace

ExitStatus run_verb(const Invocation& invocation) {
  switch (invocation.options.verb) {
    case Verb::list:
      return list(invocation);
    case Verb::check:
    case Verb::fuzz:
      return run_cases(invocation, search);
    case Verb::replay:
      return invocation.options.compute_sanitizer.empty()
                 ? run_cases(invocation, replay)
                 : replay_under_compute_sanitizer(invocation);
    case Verb::shrink:
    case Verb::explain:
      return run_cases(invocation, shrink);
    case Verb::repro:
      repro(invocation);
      return nothing_new;
    case Verb::nightly:
      return nightly::run(invocation);
    case Verb::merge:
      return merge(invocation);
    case Verb::report:
      publish(invocation, record::Folder(invocation.options.arguments.front()));
      return nothing_new;
    case Verb::corpus_add:
      break;
  }
  corpus_add(invocation);
  return nothing_new;
}

}  // namespace sf::cli
