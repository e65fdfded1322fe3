// The search of one property. It can be put down and taken up again.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "fuzz/search/kept_cases.h"
#include "fuzz/search/triage.h"
#include "fuzz/workers/pool.h"

namespace sf::runner {

/// A fault in a generator ends it with the status `error`, and an interrupt with `incomplete`. A
/// case file that does not fit its generator throws InputError. The corpus must outlive it.
class Search {
 public:
  virtual ~Search() = default;
  Search(const Search&) = delete;
  Search& operator=(const Search&) = delete;

  const std::string& id() const { return result_.id; }

  /// The budget's cases count from the start of the search.
  void advance(const Budget& budget);
  /// Runs a stored case, and takes its failure as one that the search met. False if it passes.
  bool take_up(const CaseFile& file);
  /// Replays the corpus's cases for this property, and returns the time that took. Throws
  /// InputError if one is stale.
  Clock::duration run_kept_cases();
  /// Deletes the kept inputs that add nothing, as far as time allows.
  virtual void minimise(const Budget& /*budget*/) {}

  void give_up(std::string reason, Status status = Status::error);

  /// Whether more time would tell nothing.
  bool is_over() const { return !result_.reason.empty() || is_spent_; }
  int64_t coverage() const { return result_.branches + result_.traits; }
  int64_t new_findings() const;
  Result result() const;

 protected:
  Search(WorkerPool& pool, const std::string& property, const Corpus& corpus);

  virtual void run(const Budget& budget) = 0;
  /// Runs `work` with workers that are fit for this property, and counts its time.
  void guarded(const std::function<void()>& work);

  WorkerPool& pool() const { return pool_; }
  CaseRunner& cases() { return cases_; }
  Triage& triage() { return *triage_; }
  Result& tally() { return result_; }
  UncheckedCounts& unchecked() { return unchecked_; }
  Effort effort(int64_t calls) const;
  /// Throws GeneratorError if the generator does not make the case again.
  engine::Case rebuilt(BuildRequest request);
  /// Says whether to stop after a failure, and notes why.
  bool should_stop(const Budget& budget);

 private:
  void run_kept_case(const CaseFile& file);
  /// The triage's, and those of kept cases that they do not stand for.
  std::vector<Finding> findings() const;

  WorkerPool& pool_;
  const Corpus& corpus_;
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
std::unique_ptr<Search> random_search(WorkerPool& pool, const std::string& property,
                                      const Corpus& corpus);
/// Coverage-guided search, which keeps its working corpus in `folder`.
std::unique_ptr<Search> guided_search(WorkerPool& pool, const std::string& property,
                                      const Corpus& corpus, const std::string& folder);

}  // namespace sf::runner
