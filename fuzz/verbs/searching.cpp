#include "fuzz/verbs/searching.h"

#include <algorithm>
#include <limits>

#include "fuzz/cli/turns.h"
#include "fuzz/engine/hash.h"
#include "fuzz/property/errors.h"
#include "fuzz/property/registry.h"
#include "fuzz/record/folder.h"
#include "fuzz/workers/interrupt.h"

namespace sf::verbs {
namespace {

using runner::Clock;
using runner::Status;

int64_t cases_for(const std::string& id, const cli::Options& options) {
  if (options.cases) return *options.cases;
  if (options.time) return std::numeric_limits<int64_t>::max();
  const int64_t usual =
      options.verb == cli::Verb::fuzz ? cli::default_fuzz_cases : cli::default_check_cases;
  return runner::share_of(usual, id);
}

/// A case that is stale, or no longer fits, ends its own property's search alone.
Clock::duration run_kept_cases(runner::Search& search) {
  try {
    return search.run_kept_cases();
  } catch (const runner::InputError& error) {
    search.give_up(error.what(), Status::stale);
    return {};
  }
}

bool ends_the_run(const runner::Search& search, const cli::Options& options) {
  return runner::was_interrupted() || (options.fail_fast && search.new_findings() > 0);
}

/// False if the whole run is to end.
bool advance(runner::Search& search, const cli::Options& options,
             std::optional<Clock::time_point> deadline) {
  if (ends_the_run(search, options)) return false;
  search.advance({.cases = cases_for(search.id(), options),
                  .deadline = deadline,
                  .ends_at_first_finding = options.fail_fast});
  return !ends_the_run(search, options);
}

/// For a search that the end of the run cut short.
runner::Result cut_short(runner::Result result) {
  if (runner::was_interrupted() && result.status != Status::fail &&
      result.status != Status::error) {
    result.status = Status::incomplete;
    result.reason = "interrupted";
  } else if (result.status == Status::incomplete && result.cases == 0) {
    result.status = Status::skip;
    result.reason = "--fail-fast ended the run";
  }
  return result;
}

void search_in_turns(cli::Session& session, const cli::Searches& searches,
                     const cli::Options& options, record::Part& part) {
  bool goes_on = true;
  for (size_t position = 0; goes_on && position < searches.size(); ++position) {
    session.begin(position, searches.size(), searches[position]->id());
    run_kept_cases(*searches[position]);
    goes_on = !ends_the_run(*searches[position], options);
  }
  const auto turn = [&](runner::Search& search, Clock::time_point end) {
    return goes_on = advance(search, options, end);
  };
  if (goes_on) cli::take_turns(session, searches, *options.time, turn);
  for (const auto& search : searches) {
    const runner::Result result = goes_on ? search->result() : cut_short(search->result());
    session.print(result);
    part.results.push_back(session.recorded(result));
  }
}

void search_in_order(cli::Session& session, cli::Searches searches, const cli::Options& options,
                     record::Part& part) {
  Clock::time_point start = Clock::now();
  bool goes_on = true;
  for (size_t position = 0; position < searches.size(); ++position) {
    const std::unique_ptr<runner::Search> search = std::move(searches[position]);
    if (!goes_on) {
      part.results.push_back(session.recorded(cut_short(search->result())));
      continue;
    }
    session.begin(position, searches.size(), search->id());
    // Or one known hang would use up the time of every search.
    start += run_kept_cases(*search);
    std::optional<Clock::time_point> deadline;
    if (options.time) {
      // An equal share of what is left, so that time one property does not use goes to the rest.
      deadline =
          runner::after((*options.time - (Clock::now() - start)) / (searches.size() - position));
    }
    goes_on = advance(*search, options, deadline);
    const runner::Result result = search->result();
    session.print(result);
    part.results.push_back(session.recorded(result));
  }
}

}  // namespace

void search(const cli::Invocation& invocation, record::Part& part) {
  const cli::Options& options = invocation.options;
  const bool guided = options.verb == cli::Verb::fuzz;
  runner::Settings settings = options.settings;
  const std::vector<std::string> ids =
      runner::select_properties(options.arguments, settings.device);
  if (guided) cli::hand_over_to_twin(invocation);
  if (guided && settings.fuzzer == nullptr) {
    throw runner::CannotRun(
        "fuzz needs this program's twin, built by clang with libFuzzer, beside it");
  }
  part.lanes.front().properties = ids;
  if (options.shard.repeats(ids.size())) {
    settings.seed = engine::combine(settings.seed, options.shard.index);
  }
  const runner::Corpus corpus = cli::read_corpus(invocation);
  const record::Folder folder(options.out);
  cli::Session session(invocation, settings);
  cli::Searches searches;
  for (const std::string& id : options.shard.searches_of(ids)) {
    searches.push_back(guided ? guided_search(session.pool(), id, corpus,
                                              folder.working_corpus(id, settings.device))
                              : random_search(session.pool(), id, corpus));
  }
  if (guided && options.time) {
    search_in_turns(session, searches, options, part);
  } else {
    search_in_order(session, std::move(searches), options, part);
  }
}

}  // namespace sf::verbs
