#include "fuzz/run/run.h"

#include "fuzz/property/errors.h"
#include "fuzz/run/active_run.h"
#include "fuzz/search/time_sharing.h"

namespace sf::runner {

RunResult run(Properties properties, const RunOptions& options, Listener& listener) {
  ActiveRun active(properties, options, listener);
  if (options.replay) active.replay_cases(*options.replay);
  if (options.shrink) active.shrink(*options.shrink);
  const bool shares_time = options.strategy == Strategy::guided && options.settings.time;
  if (shares_time || options.is_night) {
    active.search_in_turns();
  } else {
    active.search_in_order();
  }
  return {active.take_results()};
}

void ActiveRun::replay_cases(Corpus files) {
  // Each change of target costs a new worker. Targets come as first met.
  std::map<std::string, size_t> places;
  for (const CaseFile& file : files) places.try_emplace(target_of(file.property), places.size());
  std::ranges::stable_sort(
      files, {}, [&](const CaseFile& file) { return places.at(target_of(file.property)); });

  for (size_t position = 0; position < files.size(); ++position) {
    const CaseFile& file = files[position];
    listener_.on_subject(position, files.size(), file.path);
    Result result;
    const std::optional<Result> failed = within_test(file.property, [&] {
      pool_.turn_to(file.property);
      CaseRunner cases(pool_, file.property);
      result = replay(cases, file);
    });
    if (failed) result = *failed;
    if (result.status != Status::pass && result.status != Status::skip) pool_.mark_suspect();
    result.file = file.path;
    finish(std::move(result));
  }
}

void ActiveRun::shrink(const CaseFile& file) {
  listener_.on_subject(0, 1, file.path);
  const std::unique_ptr<Search> search = make_search(file.property);
  Result taken{.status = Status::fail};
  work_on(*search, [&] { taken = search->take_up(file, /*tries=*/1); });
  if (taken.status == Status::skip) throw CannotRun(file.path + ": " + taken.reason);
  if (taken.status == Status::fixed || !taken.shown.digest.empty()) {
    throw InputError(file.path + ": the case passes, so there is nothing to shrink");
  }
  if (taken.status == Status::stale) throw InputError(taken.reason);
  Result result = search->result();
  result.cases = 1;
  finish(std::move(result));
}

/// What runs before a search: the kept cases, and then the findings of earlier runs.
void ActiveRun::run_stored_cases(Search& search) {
  if (!options_.replay) search.run_kept_cases();
  for (const CaseFile& file : saved_) {
    if (file.property != search.id() || search.is_over()) continue;
    constexpr int passes_to_be_sure = 20;
    Result result =
        search.take_up(file, options_.is_night || is_flaky(file) ? passes_to_be_sure : 1);
    if (search.is_over()) break;
    if (result.status == Status::fixed && is_flaky(file)) {
      result.status = Status::incomplete;
      result.reason = "a flaky finding that did not recur; delete it to dismiss it";
    }
    // `finish` throws the error, once the finding has been shown.
    if (history_.save_error) break;
    if (result.status == Status::fail && file.path.ends_with(unshrunk_ending))
      std::filesystem::remove(file.path);
    // One that no longer fits its property says nothing about today's code.
    if (!result.reason.empty() && result.status != Status::stale)
      search.warn(reason_with_file(result));
    listener_.on_saved_finding(file, result);
  }
}

void ActiveRun::search_in_order() {
  const std::vector<std::string> ids = options_.shard.searches_of(options_.ids);
  // The run's time is for all its properties, and a test's own for that test's.
  const auto sharing_with = [&](const std::string& id) {
    return options_.settings.time ? "" : target_of(id);
  };
  std::map<std::string, Seconds> spent;
  for (size_t position = 0; position < ids.size(); ++position) {
    const std::string& id = ids[position];
    const std::unique_ptr<Search> search = make_search(id);
    if (!has_ended()) listener_.on_subject(position, ids.size(), id);
    work_on(*search, [&] {
      // Outside the time, or one known hang would use up that of every search.
      run_stored_cases(*search);
      const Clock::time_point start = Clock::now();
      Budget budget{.cases = cases_for(id)};
      if (const std::optional<Seconds> time = pool_.settings().time) {
        // An equal share of what is left, so that time one property does not use goes to the rest.
        const auto waiting =
            std::ranges::count(std::span(ids).subspan(position), sharing_with(id), sharing_with);
        Seconds share = (*time - spent[sharing_with(id)]) / waiting;
        if (awaits_very_large(id)) {
          // A fault that small cases show is found and shrunk far sooner with them.
          search->advance({.cases = budget.cases, .deadline = after(share / 10)});
          share -= Clock::now() - start;
          try_very_large(*search, search->is_over() ? share : Seconds(0));
          share -= spent_on_very_large_[id] / waiting;
        }
        budget.deadline = after(share);
      }
      search->advance(budget);
      spent[sharing_with(id)] += Clock::now() - start;
    });
    finish(search->result());
  }
}

void ActiveRun::search_in_turns() {
  Searches searches;
  const std::vector<std::string> own = options_.shard.searches_of(options_.ids);
  for (const std::string& id : options_.ids) {
    const bool is_own = std::ranges::count(own, id) > 0;
    const bool has_findings = std::ranges::count(saved_, id, &CaseFile::property) > 0;
    if (is_own || (options_.is_night && has_findings)) searches.push_back(make_search(id));
  }
  for (size_t position = 0; position < searches.size() && !has_ended(); ++position) {
    Search& search = *searches[position];
    listener_.on_subject(position, searches.size(), search.id());
    const auto has_case_in = [&](const Corpus& files) {
      return std::ranges::count(files, search.id(), &CaseFile::property) > 0;
    };
    if (!has_case_in(saved_) && (options_.replay || !has_case_in(options_.corpus))) continue;
    work_on(search, [&] { run_stored_cases(search); });
    update(search);
  }
  if (!has_ended()) take_turns(searches);
  for (const auto& search : searches) {
    if (was_interrupted() && !search->is_over()) {
      search->give_up("interrupted", Status::incomplete);
    } else if (has_failed_fast_ && search->result().status == Status::incomplete) {
      search->give_up(ended_by_fail_fast, Status::skip);
    }
    finish(search->result());
  }
}

void ActiveRun::take_turns(const Searches& searches) {
  listener_.on_turns(searches.size(), *options_.settings.time);
  const Clock::time_point end = after(*options_.settings.time);
  const bool minimises = options_.is_night && options_.strategy == Strategy::guided;
  const Seconds to_minimise =
      minimises ? std::min(*options_.settings.time / 10, Seconds(5) * std::ssize(searches))
                : Seconds(0);
  TimeSharing sharing(searches.size(), *options_.settings.time - to_minimise);
  while (const auto turn = sharing.next(end - Clock::now() - to_minimise)) {
    Search& search = *searches[turn->search];
    listener_.on_subject(turn->search, searches.size(), search.id());
    const int64_t before = search.coverage() + search.new_findings();
    const Clock::time_point start = Clock::now();
    work_on(search, [&] {
      search.advance({.cases = cases_for(search.id()), .deadline = after(turn->length)});
    });
    sharing.record(turn->search, Clock::now() - start,
                   search.coverage() + search.new_findings() > before);
    if (awaits_very_large(search.id())) work_on(search, [&] { try_very_large(search); });
    if (search.is_over()) sharing.close(turn->search);
    update(search);
    if (has_ended()) return;
  }
  if (minimises) minimise(searches, {.deadline = std::max(end, after(Seconds(3)))});
}

void ActiveRun::minimise(const Searches& searches, const Budget& budget) {
  // The largest corpora first, in case time runs out.
  std::multimap<int64_t, Search*, std::greater<>> by_size;
  for (const auto& search : searches) {
    std::error_code ignored;
    by_size.emplace(
        std::distance(std::filesystem::directory_iterator(working_corpus(search->id()), ignored),
                      {}),
        search.get());
  }
  for (const auto& [size, search] : by_size) {
    if (size < 2 || budget.out_of_time()) break;
    work_on(*search, [&] { search->minimise(budget); });
    update(*search);
  }
}

}  // namespace sf::runner
