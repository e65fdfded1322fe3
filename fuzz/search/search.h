// The search of one property, which can be put down and taken up again. Start reading here.
// random_search.cpp and guided_search.cpp choose the cases. triage.h takes each failure: it shrinks
// it (triage_shrink.cpp), and has it confirmed, saved and explained (findings.h). kept_cases.h runs
// case files, guards.h solves Python's conditions, mutator.h makes a fuzzer's inputs, and drivers/
// holds libFuzzer and RapidCheck.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "fuzz/search/kept_cases.h"
#include "fuzz/search/triage.h"

namespace sf::runner {

/// A search ends when either is spent.
struct Budget {
  /// From the start of the search.
  int64_t cases = 0;
  std::optional<Clock::time_point> deadline;

  bool out_of_time() const { return deadline && Clock::now() >= *deadline; }
};

/// What the searches of one run share. All of it must outlive them.
struct SearchContext {
  WorkerPool& pool;
  const Corpus& corpus;
  RunHistory& history;
};

/// A fault in a generator ends it with the status `error`, a kept case that does not fit with
/// `stale`, and an interrupt with `incomplete`.
class Search {
 public:
  virtual ~Search() = default;
  Search(const Search&) = delete;
  Search& operator=(const Search&) = delete;

  const std::string& id() const { return result_.id; }

  /// Replays the corpus's cases for this property.
  void run_kept_cases();
  /// Runs a stored case until it fails, at most `tries` times, and takes that failure as one that
  /// the search met. The status is then `fail`, and `fixed` if it passed each time. It may also be
  /// `stale` or `skip`.
  Result take_up(const CaseFile& file, int tries);
  void advance(const Budget& budget);
  /// Unless it has a new finding already.
  void try_very_large(Clock::time_point deadline);
  /// Deletes the kept inputs that add nothing, as far as time allows.
  virtual void minimise(const Budget& /*budget*/) {}

  void warn(std::string warning) { result_.warnings.push_back(std::move(warning)); }
  void give_up(std::string reason, Status status = Status::error);

  /// Whether more time would tell nothing.
  bool is_over() const { return !result_.reason.empty() || is_spent_; }
  int64_t coverage() const { return result_.branches + result_.traits; }
  int64_t new_findings() const;
  Result result() const;

 protected:
  Search(const SearchContext& context, const std::string& property);

  virtual void run(const Budget& budget) = 0;
  /// Runs `work` with workers that are fit for this property, and counts its time.
  void guarded(const std::function<void()>& work);

  WorkerPool& pool() const { return context_.pool; }
  Triage& triage() { return *triage_; }
  Result& tally() { return result_; }
  UncheckedCounts& unchecked() { return unchecked_; }
  Effort effort(int64_t calls) const;
  /// Throws GeneratorError if the generator does not make the case again.
  engine::Case rebuilt(BuildRequest request);
  /// Checks up to `most` cases that break guards (guards.h), and gives each that passes to `keep`.
  /// Returns how many it checked; nothing if the property has no guards.
  std::optional<int64_t> flip_guards(Tracing tracing, int64_t cases_run, Budget most,
                                     const std::function<void(const engine::Case&)>& keep = {});
  /// Says whether to stop after a failure, and notes why.
  bool should_stop();

 private:
  void run_kept_case(const CaseFile& file);
  /// The triage's, and those of kept cases that they do not stand for.
  std::vector<Finding> findings() const;

  SearchContext context_;
  CaseRunner cases_;
  std::optional<Triage> triage_;
  /// A regression counts even where a known fault covers it, which the triage would not allow.
  std::vector<Finding> kept_findings_;
  /// Without the findings.
  Result result_;
  UncheckedCounts unchecked_;
  Clock::time_point taken_up_;
  bool is_spent_ = false;
};

/// Seeded random search. The result is the same for any number of jobs.
std::unique_ptr<Search> random_search(const SearchContext& context, const std::string& property);

/// Coverage-guided search, which keeps its working corpus in `folder`.
std::unique_ptr<Search> guided_search(const SearchContext& context, const std::string& property,
                                      const std::string& folder);

}  // namespace sf::runner
