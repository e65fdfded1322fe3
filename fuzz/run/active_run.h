// The state of one call of `run`. run.cpp has its phases, and active_run.cpp what they all need.
#pragma once

#include "fuzz/run/run.h"
#include "fuzz/search/search.h"

namespace sf::runner {

class ActiveRun {
 public:
  ActiveRun(Properties properties, const RunOptions& options, Listener& listener);

  void replay_cases(Corpus files);
  void shrink(const CaseFile& file);
  /// Each property to its end, before the next.
  void search_in_order();
  /// A little of each property at a time, and more of those that still reach something new.
  void search_in_turns();

  std::vector<Result> take_results() { return std::move(results_); }

 private:
  using Searches = std::vector<std::unique_ptr<Search>>;

  static constexpr const char* ended_by_fail_fast = "--fail-fast ended the run";

  void run_stored_cases(Search& search);
  // very_large_time.cpp
  Seconds time_of_a_target() const;
  /// Whether the search is long enough for very large cases, and the property has not had them.
  bool awaits_very_large(const std::string& id) const;
  bool can_grow(const std::string& id, Clock::time_point deadline);
  /// Of the time that its target has for them.
  Seconds share_of_very_large(const std::string& id);
  /// They may also take the time that the property's ordinary cases leave `unused`.
  void try_very_large(Search& search, Seconds unused = {});

  void take_turns(const Searches& searches);
  void minimise(const Searches& searches, const Budget& budget);

  std::unique_ptr<Search> make_search(const std::string& id);
  std::filesystem::path working_corpus(const std::string& id) const;
  int64_t cases_for(const std::string& id) const;

  /// Calls `work` with the pool set up for the property. Gives a result if that did not run to its
  /// end.
  std::optional<Result> within_test(const std::string& id, const std::function<void()>& work);
  /// The same, and such a result ends the search.
  void work_on(Search& search, const std::function<void()>& work);
  /// By an interrupt, or by a finding under `fail_fast`.
  bool has_ended() const { return was_interrupted() || has_failed_fast_; }

  void update(const Search& search);
  void finish(Result result);
  void throw_if_unsaved() const;
  Result on_its_device(Result result) const;

  const RunOptions& options_;
  Listener& listener_;
  WorkerPool pool_;
  RunHistory history_;
  /// The new findings that earlier runs left in the folder, of this run's properties and devices.
  Corpus saved_;
  /// The target whose test has given the pool its settings; empty for none.
  std::optional<std::string> pool_is_for_;
  /// By property.
  std::map<std::string, Seconds> spent_on_very_large_;
  std::map<std::string, bool> can_grow_;
  const Search* current_ = nullptr;
  bool has_opened_device_ = false;
  bool has_failed_fast_ = false;
  std::vector<Result> results_;
};

}  // namespace sf::runner
