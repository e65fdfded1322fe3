#include "fuzz/runner/triage.h"

#include <fmt/format.h>

#include <algorithm>

#include "fuzz/engine/hash.h"
#include "fuzz/engine/shrink.h"
#include "fuzz/runner/explanation.h"

namespace sf::runner {

using engine::Case;

constexpr int64_t most_new_findings = 12;

/// One shrink. It keeps the symptom, and stays on its side of every known fault's `when`.
class Triage::Shrink final : public engine::Oracle {
 public:
  Shrink(Triage& triage, const Pending& start, Seconds timeout)
      : triage_(triage),
        group_(triage.known_.group_of(start.failure, start.item.dims)),
        timeout_(timeout),
        failure_(start.failure) {
    visit(start.item);
  }

  std::optional<Case> rebuild(const engine::Node& draft, int64_t max_elements) override {
    return triage_.prober_.build({.tree = draft, .max_elements = max_elements}).built;
  }

  bool fails(const Case& candidate) override {
    settings().progress("shrinking", ++calls_);
    const Verdict verdict = triage_.prober_.run({.tree = candidate.tree}, timeout_);
    if (verdict.outcome != Outcome::fail) return false;
    if (triage_.known_.group_of(verdict.failure, candidate.dims) != group_) {
      // A timeout under a shortened limit is no evidence of one under the real limit.
      if (verdict.failure.kind != FailureKind::timeout || timeout_ == settings().timeout) {
        triage_.queue(candidate, verdict.failure);
      }
      return false;
    }
    failure_ = verdict.failure;
    visit(candidate);
    return true;
  }

  bool should_stop() override {
    out_of_time_ = Clock::now() - start_ > settings().shrink_time;
    return joined_known_path_ || out_of_time_;
  }

  // Every other fault behind the same check would end at a known one that has no `when`.
  bool may_start_afresh() const override {
    const std::string own = fingerprint(triage_.prober_.property(), failure_);
    return std::ranges::none_of(triage_.known_.all(), [&](const KnownFault& fault) {
      return fault.when.empty() && fault.fingerprint == own;
    });
  }

  const Failure& failure() const { return failure_; }
  int64_t calls() const { return calls_; }
  bool out_of_time() const { return out_of_time_; }
  bool joined_known_path() const { return joined_known_path_; }
  const std::vector<uint64_t>& path() const { return path_; }

 private:
  const Settings& settings() const { return triage_.prober_.settings(); }

  void visit(const Case& item) {
    path_.push_back(engine::combine(group_, hash_of(item.tree)));
    joined_known_path_ = triage_.leads_to_known_.contains(path_.back());
  }

  Triage& triage_;
  uint64_t group_;
  Seconds timeout_;
  Failure failure_;
  Clock::time_point start_ = Clock::now();
  int64_t calls_ = 0;
  bool out_of_time_ = false;
  bool joined_known_path_ = false;
  std::vector<uint64_t> path_;
};

void Triage::add(const Verdict& verdict, const Effort& effort, const MakeCase& make_case) {
  const Failure& failure = verdict.failure;
  if (failure.is_slow()) {
    ++slow_failures_;
  } else if (verdict.spoils_worker) {
    ++crashes_;
  }
  if (!known_.any_like(failure) && settled_.contains(known_.group_of(failure, {}))) return;
  queue(make_case(), failure);
  // Each group is taken once, or two faults known by their cases could queue each other for ever.
  std::set<uint64_t> taken;
  for (; !pending_.empty(); pending_.pop_front()) {
    const Pending& next = pending_.front();
    if (taken.insert(known_.group_of(next.failure, next.item.dims)).second) settle(next, effort);
  }
}

bool Triage::add_as_known(const Verdict& verdict, const MakeCase& make_case) {
  if (!known_.any_like(verdict.failure)) return false;
  const KnownFault* fault = known_.covering(verdict.failure, make_case().dims);
  if (fault == nullptr) return false;
  if (verdict.spoils_worker && std::ranges::count(crash_conditions_, fault->when) == 0) {
    crash_conditions_.push_back(fault->when);
  }
  if (std::ranges::any_of(findings_, [&](const Finding& finding) {
        return finding.known && finding.known->file == fault->file;
      })) {
    return true;
  }
  const Verdict own = prober_.run(fault->item.tree);
  if (own.outcome != Outcome::fail || known_.covering(own.failure, fault->item.dims) == nullptr) {
    return false;
  }
  go_round(*fault, own.failure);
  findings_.push_back({.failure = own.failure,
                       .fingerprint = fault->fingerprint,
                       .item = fault->item,
                       .shown = prober_.show(fault->item.tree),
                       .known = *fault,
                       .file = fault->file});
  return true;
}

void Triage::go_round(const KnownFault& fault, const Failure& failure) {
  if (fault.when.empty() || !failure.is_slow()) return;
  slow_conditions_.push_back(fault.when);
  slow_failures_ = 0;
}

std::vector<std::string> Triage::conditions_to_avoid(bool or_crash) const {
  std::vector<std::string> all = slow_conditions_;
  if (or_crash) all.insert(all.end(), crash_conditions_.begin(), crash_conditions_.end());
  return all;
}

void Triage::keep(Finding finding) {
  if (Keeper* keeper = prober_.settings().keeper) keeper->keep(prober_.property(), finding);
  findings_.push_back(std::move(finding));
}

void Triage::queue(const Case& item, const Failure& failure) {
  const uint64_t group = known_.group_of(failure, item.dims);
  const auto in_group = [&](const Pending& other) {
    return known_.group_of(other.failure, other.item.dims) == group;
  };
  if (!settled_.contains(group) && std::ranges::none_of(pending_, in_group)) {
    pending_.push_back({item, failure});
  }
}

void Triage::settle(const Pending& pending, const Effort& effort) {
  if (new_findings() >= most_new_findings) return;
  // It stands until its shrink ends, which a signal may prevent.
  const bool may_be_new = known_.covering(pending.failure, pending.item.dims) == nullptr;
  if (may_be_new) {
    keep({.failure = pending.failure,
          .fingerprint = fingerprint(prober_.property(), pending.failure),
          .item = pending.item,
          .shown = prober_.show(pending.item.tree),
          .to_find = effort,
          .is_settled = false});
  }
  std::optional<Finding> finding = shrunk(pending);
  std::optional<Finding> unsettled;
  if (may_be_new) {
    unsettled = std::move(findings_.back());
    findings_.pop_back();
  }
  const bool was_kept = finding.has_value();
  if (finding) {
    finding->to_find = effort;
    keep(std::move(*finding));
  }
  Keeper* keeper = prober_.settings().keeper;
  if (unsettled && keeper != nullptr) keeper->drop(*unsettled);
  if (was_kept && (!findings_.back().known || prober_.settings().explains_known))
    add_explanation(prober_, findings_.back());
}

std::optional<Finding> Triage::shrunk(const Pending& pending) {
  const uint64_t group = known_.group_of(pending.failure, pending.item.dims);
  const Seconds limit = prober_.settings().timeout;
  // Each failing step of a hang costs a whole timeout, so try with a short one first.
  Seconds timeout = limit;
  if (pending.failure.kind == FailureKind::timeout) {
    timeout = std::min(limit, std::max(limit / 10, Seconds(0.25)));
  }
  for (;; timeout = limit) {
    Shrink shrink(*this, pending, timeout);
    const Case smallest = engine::shrink(pending.item, shrink);
    const KnownFault* known = known_.explaining(shrink.failure(), smallest);
    if (shrink.joined_known_path() || (known != nullptr && known->when.empty())) {
      leads_to_known_.insert(shrink.path().begin(), shrink.path().end());
      ++shrunk_to_known_[group];
      if (shrink.joined_known_path()) return std::nullopt;
    }
    Finding finding = prober_.confirm(smallest, shrink.failure(), known);
    if (finding.rate == 0 && timeout < limit) continue;
    // A fault that needs what earlier cases left behind may have shrunk to nothing of itself.
    if (finding.rate == 0) finding = prober_.confirm(pending.item, pending.failure, known);

    finding.calls_to_shrink = shrink.calls();
    finding.shrink_ran_out_of_time = shrink.out_of_time();
    if (hash_of(finding.item.tree) != hash_of(pending.item.tree)) {
      finding.before_shrinking = prober_.show(pending.item.tree);
    }
    if (known == nullptr || !known->when.empty()) settled_.insert(group);
    if (known != nullptr) go_round(*known, pending.failure);
    return finding;
  }
}

std::vector<uint64_t> Triage::settled_groups() const {
  // Stopping a fuzzer is costly, so it stops for a fault that has no `when` only so often.
  constexpr int most_shrinks = 20;
  std::vector<uint64_t> groups(settled_.begin(), settled_.end());
  for (const auto& [group, count] : shrunk_to_known_) {
    if (count >= most_shrinks) groups.push_back(group);
  }
  return groups;
}

int64_t Triage::new_findings() const {
  return std::ranges::count_if(findings_, [](const Finding& finding) { return !finding.known; });
}

std::string Triage::reason_to_stop() const {
  const bool has_news = new_findings() > 0;
  if (slow_failures_ >= (has_news ? 1 : 5)) {
    return has_news
               ? "stopped early: cases hang or run out of memory"
               : "stopped early: give the known hang or memory fault a `when`, to search round it";
  }
  if (has_news && crashes_ >= 20) return fmt::format("stopped early after {} crashes", crashes_);
  if (new_findings() >= most_new_findings)
    return fmt::format("stopped early after {} findings", new_findings());
  return {};
}

}  // namespace sf::runner
