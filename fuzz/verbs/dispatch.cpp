#include "fuzz/verbs/dispatch.h"

#include <fmt/format.h>

#include <algorithm>

#include "fuzz/cli/outputs.h"
#include "fuzz/cli/session.h"
#include "fuzz/corpus/files.h"
#include "fuzz/nightly/night.h"
#include "fuzz/property/errors.h"
#include "fuzz/property/registry.h"
#include "fuzz/verbs/compute_sanitizer.h"
#include "fuzz/verbs/corpus_add.h"
#include "fuzz/verbs/merge.h"
#include "fuzz/verbs/repro.h"
#include "fuzz/verbs/searching.h"
#include "fuzz/workers/interrupt.h"

namespace sf::verbs {
namespace {

using runner::Corpus;
using runner::InputError;

cli::ExitStatus list(const cli::Invocation& invocation) {
  const cli::Options& options = invocation.options;
  for (const std::string& id :
       runner::select_properties(options.arguments, options.settings.device)) {
    fmt::print("{}\n", id);
  }
  return cli::nothing_new;
}

/// A case that does not fit its generator must not cost the others their results.
runner::Result replay_and_print(cli::Session& session, const runner::CaseFile& file) {
  runner::Result result;
  try {
    result = replay(session.pool(), file);
  } catch (const InputError& error) {
    session.print_error(error.what());
    return {.id = file.property,
            .status = runner::Status::stale,
            .reason = error.what(),
            .file = file.path};
  }
  session.print(result);
  return result;
}

void replay(const cli::Invocation& invocation, record::Part& part) {
  const cli::Options& options = invocation.options;
  const auto paths = options.arguments.empty() ? std::vector{invocation.corpus} : options.arguments;
  const Corpus files =
      runner::grouped_by_target(options.shard.share_of(cli::cases_to_run(invocation, paths)));
  cli::Session session(invocation, options.settings);
  for (size_t position = 0; position < files.size(); ++position) {
    const runner::CaseFile& file = files[position];
    runner::Result result{.id = file.property,
                          .status = runner::Status::incomplete,
                          .reason = "interrupted",
                          .file = file.path};
    if (!runner::was_interrupted()) {
      session.begin(position, files.size(), file.path);
      result = replay_and_print(session, file);
    }
    part.results.push_back(session.recorded(result));
  }
}

void shrink(const cli::Invocation& invocation, record::Part& part) {
  const runner::CaseFile file = cli::one_case_to_run(invocation);
  const Corpus corpus = cli::read_corpus(invocation);
  cli::Session session(invocation, invocation.options.settings);
  session.begin(0, 1, file.path);
  const runner::Result result = shrink(session.pool(), file, corpus);
  session.print(result);
  part.results.push_back(session.recorded(result));
}

/// For `merge` and `report`. A shard is of no use without it, but another run is.
void leave_record(const cli::Options& options, record::Part part, bool may_warn) {
  const record::Folder folder(options.out);
  try {
    if (std::ranges::count(folder.parts(), "nightly", &record::Part::verb) > 0) {
      throw InputError(options.out + " holds the record of a night; give another --out");
    }
    runner::remove_old_output(folder.path() / "run.json");
    part.saved = record::milliseconds_now();
    folder.save({part});
  } catch (const std::runtime_error& error) {
    if (options.shard.count > 1) throw;
    if (!may_warn) return;
    fmt::print(stderr, "shapefuzz: no record of this run was kept: {}\n",
               report::printable(error.what()));
  }
}

cli::ExitStatus run_cases(const cli::Invocation& invocation,
                          void (*work)(const cli::Invocation&, record::Part&)) {
  const cli::Options& options = invocation.options;
  record::Part part = cli::new_part(options);
  part.lanes = {{.device = options.settings.device}};
  const bool is_recorded = work == search || options.shard.count > 1;
  if (work == search) runner::select_properties(options.arguments, options.settings.device);
  // Or a run that is killed would pass for the one before it.
  if (is_recorded) leave_record(options, part, /*may_warn=*/false);
  work(invocation, part);
  part.finished = !runner::was_interrupted();
  const cli::ExitStatus status = cli::finish_plainly(invocation, part);
  if (is_recorded) leave_record(options, part, /*may_warn=*/true);
  return status;
}

}  // namespace

cli::ExitStatus run_verb(const cli::Invocation& invocation) {
  if (!invocation.options.compute_sanitizer.empty()) return run_under_compute_sanitizer(invocation);
  switch (invocation.options.verb) {
    case cli::Verb::list:
      return list(invocation);
    case cli::Verb::check:
    case cli::Verb::fuzz:
      return run_cases(invocation, search);
    case cli::Verb::replay:
      return run_cases(invocation, replay);
    case cli::Verb::shrink:
    case cli::Verb::explain:
      return run_cases(invocation, shrink);
    case cli::Verb::repro:
      repro(invocation);
      return cli::nothing_new;
    case cli::Verb::nightly:
      return nightly::run(invocation);
    case cli::Verb::merge:
      return merge(invocation);
    case cli::Verb::report:
      cli::publish(invocation, record::Folder(invocation.options.arguments.front()));
      return cli::nothing_new;
    case cli::Verb::corpus_add:
      break;
  }
  corpus_add(invocation);
  return cli::nothing_new;
}

}  // namespace sf::verbs
