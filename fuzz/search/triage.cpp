#include "fuzz/search/triage.h"

#include <fmt/format.h>

#include <algorithm>

#include "fuzz/corpus/place.h"
#include "fuzz/engine/hash.h"
#include "fuzz/property/registry.h"
#include "fuzz/search/histories.h"

namespace sf::runner {

using engine::Case;

namespace {

uint64_t key_in_history(const std::string& property, const Failure& failure) {
  using engine::combine;
  return combine(combine(symptom_of(failure), place_of(failure)), target_of(property));
}

}  // namespace

void Triage::add(const Verdict& verdict, const Effort& effort, const MakeCase& make_case) {
  if (verdict.failure.kind != FailureKind::timeout) {
    return add_confirmed(verdict, effort, make_case);
  }
  Case item = make_case();
  const bool is_known = known_.covering(verdict.failure, item.dims) != nullptr;
  const Verdict warm = is_known ? verdict : cases_.unless_warming_up(verdict, item.tree);
  if (warm.outcome == Outcome::fail) add_confirmed(warm, effort, [&] { return item; });
}

void Triage::add_confirmed(const Verdict& verdict, const Effort& effort,
                           const MakeCase& make_case) {
  const Failure& failure = verdict.failure;
  if (failure.is_slow()) {
    ++slow_failures_;
  } else if (verdict.spoils_worker) {
    ++crashes_;
  }
  if (!known_.any_like(failure) && handled_.contains(known_.group_of(failure, {}))) return;
  Case item = make_case();
  // A history is cut where it fails, which may be too early if other cases have left state behind.
  Verdict fresh;
  if (failure.unreached_calls > 0 && !verdict.spoils_worker) {
    cases_.stop_worker();
    fresh = cases_.run(item.tree);
  }
  const bool recurs = fresh.outcome == Outcome::fail && !fresh.spoils_worker;
  queue(std::move(item), recurs ? fresh.failure : failure);
  // Each group is taken once, or two faults known by their cases could queue each other for ever.
  std::set<uint64_t> taken;
  for (; !pending_.empty(); pending_.pop_front()) {
    const Pending& next = pending_.front();
    if (taken.insert(known_.group_of(next.failure, next.item.dims)).second) handle(next, effort);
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
  const Verdict own = cases_.run(fault->item.tree);
  if (own.outcome != Outcome::fail || known_.covering(own.failure, fault->item.dims) == nullptr) {
    return false;
  }
  avoid_if_slow(*fault, own.failure);
  Finding& finding = findings_.emplace_back(finding_of(cases_, fault->item, own.failure));
  finding.known = *fault;
  finding.file = fault->file;
  return true;
}

void Triage::avoid_if_slow(const KnownFault& fault, const Failure& failure) {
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
  save(cases_, finding, history_);
  findings_.push_back(std::move(finding));
}

void Triage::queue(Case item, Failure failure) {
  end_at_failure(cases_, item, failure);
  const uint64_t group = known_.group_of(failure, item.dims);
  const auto in_group = [&](const Pending& other) {
    return known_.group_of(other.failure, other.item.dims) == group;
  };
  if (!handled_.contains(group) && std::ranges::none_of(pending_, in_group)) {
    pending_.push_back({std::move(item), std::move(failure)});
  }
}

bool Triage::take_as_repeat(const Pending& pending) {
  const auto first =
      history_.reported_under.find(key_in_history(cases_.property(), pending.failure));
  if (first == history_.reported_under.end() || first->second == cases_.property() ||
      !share_a_contract(cases_.pool().properties(), first->second, cases_.property()) ||
      known_.any_like_without_when(pending.failure)) {
    return false;
  }
  handled_.insert(known_.group_of(pending.failure, pending.item.dims));
  if (repeats_++ == 0) first_reported_under_ = first->second;
  return true;
}

void Triage::handle(const Pending& pending, const Effort& effort) {
  if (is_full()) return;
  const bool may_be_new = known_.covering(pending.failure, pending.item.dims) == nullptr;
  if (may_be_new && take_as_repeat(pending)) return;
  if (may_be_new) {
    // It stands until its shrink ends, which a signal may prevent.
    Finding as_found = finding_of(cases_, pending.item, pending.failure);
    as_found.to_find = effort;
    as_found.is_shrunk = false;
    keep(std::move(as_found));
  }
  auto smallest = shrink_and_confirm(pending);
  std::string unshrunk_file;
  if (may_be_new) {
    unshrunk_file = findings_.back().file;
    findings_.pop_back();
  }
  if (smallest) {
    Finding& finding = smallest->second;
    finding.to_find = effort;
    if (!finding.known && is_the_targets_own(pending.failure)) {
      history_.reported_under.emplace(key_in_history(cases_.property(), pending.failure),
                                      cases_.property());
    }
    keep(std::move(finding));
  }
  // It stays if its smaller form could not be saved.
  if (std::error_code ignored; !history_.save_error)
    std::filesystem::remove(unshrunk_file, ignored);
  if (smallest && (!findings_.back().known || cases_.settings().explains_known)) {
    add_explanation(cases_, smallest->first, findings_.back(), history_);
  }
}

std::vector<uint64_t> Triage::handled_groups() const {
  // Stopping a fuzzer is costly, so it stops for a fault that has no `when` only so often.
  constexpr int most_shrinks = 20;
  std::vector<uint64_t> groups(handled_.begin(), handled_.end());
  for (const auto& [group, count] : shrunk_to_known_) {
    if (count >= most_shrinks) groups.push_back(group);
  }
  return groups;
}

int64_t Triage::new_findings() const {
  return repeats_ +
         std::ranges::count_if(findings_, [](const Finding& finding) { return !finding.known; });
}

std::string Triage::reason_to_stop() const {
  const bool has_new = new_findings() > 0;
  if (slow_failures_ >= (has_new ? 1 : 5)) {
    return has_new
               ? "stopped early: cases hang or run out of memory"
               : "stopped early: give the known hang or memory fault a `when`, to search round it";
  }
  if (has_new && crashes_ >= 20) return fmt::format("stopped early after {} crashes", crashes_);
  if (is_full()) return fmt::format("stopped early after {} findings", new_findings());
  return {};
}

}  // namespace sf::runner
