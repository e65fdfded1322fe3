// Turns the failures of one property into findings: known or new, shrunk, confirmed, each once.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <set>
#include <string>
#include <unordered_set>
#include <vector>

#include "fuzz/search/findings.h"

namespace sf::runner {

class Triage {
 public:
  Triage(CaseRunner& cases, KnownFaults known, RunHistory& history)
      : cases_(cases), known_(std::move(known)), history_(history) {}

  const KnownFaults& known() const { return known_; }

  using MakeCase = std::function<engine::Case()>;

  /// Takes a failure that a search met. `make_case` is called only if the failure could be new.
  void add(const Verdict& verdict, const Effort& effort, const MakeCase& make_case);
  /// Takes it without shrinking if a known fault's `when` covers it, and that fault's own case
  /// still fails. Otherwise false.
  bool add_as_known(const Verdict& verdict, const MakeCase& make_case);

  /// The groups (see KnownFaults::group_of) that a fuzzer need not stop for.
  std::vector<uint64_t> handled_groups() const;

  /// The `when` of each known hang or memory fault met so far. Every case under it would cost a
  /// whole limit, so a search goes round them.
  /// Each crash costs a fuzzer a new start, so it goes round those too.
  std::vector<std::string> conditions_to_avoid(bool or_crash = false) const;

  /// Why going on would cost more than it could tell; empty while it would not.
  std::string reason_to_stop() const;

  const std::vector<Finding>& findings() const { return findings_; }
  /// With those that another property has reported, which are not among `findings`.
  int64_t new_findings() const;
  /// Whether it has as many as it takes.
  bool is_full() const { return new_findings() >= 12; }
  /// The property that has reported one of those; empty if there is none.
  const std::string& first_reported_under() const { return first_reported_under_; }

 private:
  class Shrink;

  struct Pending {
    engine::Case item;
    Failure failure;
  };

  void add_confirmed(const Verdict& verdict, const Effort& effort, const MakeCase& make_case);
  void queue(engine::Case item, Failure failure);
  /// Counts it, if another property of the contract has reported it.
  bool take_as_repeat(const Pending& pending);
  void handle(const Pending& pending, const Effort& effort);
  /// Nothing if it turns out to be a known fault that has been met already.
  std::optional<std::pair<engine::Case, Finding>> shrink_and_confirm(const Pending& pending);
  /// By the clock, and so with the time that compiling takes.
  Seconds time_to_shrink() const;
  void keep(Finding finding);
  void avoid_if_slow(const KnownFault& fault, const Failure& failure);

  CaseRunner& cases_;
  KnownFaults known_;
  RunHistory& history_;
  int64_t repeats_ = 0;
  std::string first_reported_under_;
  std::vector<Finding> findings_;
  std::deque<Pending> pending_;
  std::set<uint64_t> handled_;
  /// For the faults that are known by their case alone: how often each group shrank to one, and
  /// the hashes of the cases that it passed through.
  std::map<uint64_t, int> shrunk_to_known_;
  std::unordered_set<uint64_t> leads_to_known_;
  std::vector<std::string> slow_conditions_;
  std::vector<std::string> crash_conditions_;
  int slow_failures_ = 0;
  int crashes_ = 0;
};

}  // namespace sf::runner
