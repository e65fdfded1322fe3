// How Triage shrinks one failure.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "fuzz/engine/hash.h"
#include "fuzz/engine/large/large.h"
#include "fuzz/engine/shrink.h"
#include "fuzz/search/histories.h"
#include "fuzz/search/triage.h"

namespace sf::runner {

using engine::Case;

namespace {

/// Such as "x[2,9], w[9]". Empty for a case without arrays.
std::string shapes_of(const Case& item) {
  constexpr int64_t most_named = 6;
  std::vector<std::string> shapes;
  int64_t arrays = 0;
  visit(item.tree, [&](const engine::Node& node) {
    if (node.fill && ++arrays <= most_named)
      shapes.push_back(node.name + to_string(node.fill->shape));
  });
  if (arrays > most_named) shapes.push_back(fmt::format("{} more", arrays - most_named));
  return fmt::format("{}", fmt::join(shapes, ", "));
}

}  // namespace

/// One shrink. It keeps the symptom, and stays on its side of every known fault's `when`.
class Triage::Shrink final : public engine::Oracle {
 public:
  Shrink(Triage& triage, const Pending& start, Seconds timeout)
      : triage_(triage),
        group_(triage.known_.group_of(start.failure, start.item.dims)),
        timeout_(timeout),
        time_allowed_(triage.time_to_shrink()),
        failure_(start.failure),
        last_run_(start.item) {
    on_smaller(start.item);
  }

  std::optional<Case> rebuild(const engine::Node& draft, int64_t max_elements) override {
    return triage_.cases_.build({.tree = draft, .max_elements = max_elements}).built;
  }

  bool fails(const Case& candidate) override {
    std::optional<Failure> failure = failure_of(candidate);
    if (!failure) return false;
    failure_ = *std::move(failure);
    last_run_ = candidate;
    return true;
  }

  std::optional<bool> fails_too(const Case& other) override {
    return failure_of(other).has_value();
  }

  void on_smaller(const Case& best) override {
    path_.push_back(engine::combine(group_, hash_of(best.tree)));
    joined_known_path_ = triage_.leads_to_known_.contains(path_.back());
    if (std::string shapes = shapes_of(best); shapes != shapes_) {
      settings().shrunk_to(shapes);
      shapes_ = std::move(shapes);
    }
  }

  bool should_stop() override {
    const Seconds compiling = untimed() - untimed_before_;
    out_of_time_ = elapsed() > time_allowed_ || elapsed() - compiling > settings().shrink_time;
    return joined_known_path_ || out_of_time_;
  }

  // Every other fault behind the same check would end at a known one that has no `when`.
  bool may_start_afresh() const override { return !triage_.known_.any_like_without_when(failure_); }

  const Failure& failure() const { return failure_; }
  /// The smallest case that was seen to fail. A smaller spelling of its input is not run.
  const Case& last_run() const { return last_run_; }
  Seconds elapsed() const { return Clock::now() - start_; }
  int64_t calls() const { return calls_; }
  bool out_of_time() const { return out_of_time_; }
  bool joined_known_path() const { return joined_known_path_; }
  const std::vector<uint64_t>& path() const { return path_; }

 private:
  const Settings& settings() const { return triage_.cases_.settings(); }
  Seconds untimed() const { return triage_.cases_.pool().solo().untimed(); }

  /// Nothing unless it is the failure being shrunk. Any other is queued.
  std::optional<Failure> failure_of(const Case& candidate) {
    settings().progress("shrinking", ++calls_);
    Verdict verdict = triage_.cases_.run({.tree = candidate.tree}, timeout_);
    if (failure_.kind != FailureKind::timeout &&
        triage_.known_.covering(verdict.failure, candidate.dims) == nullptr) {
      verdict = triage_.cases_.unless_warming_up(std::move(verdict), candidate.tree);
    }
    if (verdict.outcome != Outcome::fail) return std::nullopt;
    Case failing = candidate;
    end_at_failure(triage_.cases_, failing, verdict.failure);
    if (triage_.known_.group_of(verdict.failure, failing.dims) == group_) return verdict.failure;
    // A timeout under a shortened limit is no evidence of one under the real limit.
    if (verdict.failure.kind != FailureKind::timeout || timeout_ == settings().timeout) {
      triage_.queue(std::move(failing), verdict.failure);
    }
    return std::nullopt;
  }

  Triage& triage_;
  uint64_t group_;
  Seconds timeout_;
  Seconds time_allowed_;
  Failure failure_;
  Case last_run_;
  std::optional<std::string> shapes_;
  Clock::time_point start_ = Clock::now();
  Seconds untimed_before_ = untimed();
  int64_t calls_ = 0;
  bool out_of_time_ = false;
  bool joined_known_path_ = false;
  std::vector<uint64_t> path_;
};

Seconds Triage::time_to_shrink() const {
  const Settings& settings = cases_.settings();
  const Seconds most = 10 * settings.shrink_time;
  if (!settings.time) return most;
  const Seconds total = std::max(*settings.time, Seconds(5));
  // The first steps of a shrink gain the most, so no finding goes without them.
  constexpr Seconds least(0.5);
  return std::min(most, std::max(total - history_.spent_shrinking, least));
}

std::optional<std::pair<Case, Finding>> Triage::shrink_and_confirm(const Pending& pending) {
  const uint64_t group = known_.group_of(pending.failure, pending.item.dims);
  const Seconds limit = cases_.settings().timeout;
  // Each failing step of a hang costs a whole timeout, so try with a short one first.
  Seconds timeout = limit;
  if (pending.failure.kind == FailureKind::timeout) {
    timeout = std::min(limit, std::max(limit / 10, Seconds(0.25)));
  }
  for (;; timeout = limit) {
    Shrink shrink(*this, pending, timeout);
    Case smallest = is_very_large(pending.item.tree) ? shrink_very_large(pending.item, shrink)
                                                     : engine::shrink(pending.item, shrink);
    history_.spent_shrinking += shrink.elapsed();
    const KnownFault* known = known_.explaining(shrink.failure(), smallest);
    if (shrink.joined_known_path() || (known != nullptr && known->when.empty())) {
      leads_to_known_.insert(shrink.path().begin(), shrink.path().end());
      ++shrunk_to_known_[group];
      if (shrink.joined_known_path()) return std::nullopt;
    }
    Finding finding = confirm(cases_, smallest, shrink.failure(), known);
    // Two layouts that give the same strides here may differ at a shape that a check derives.
    if (finding.rate == 0 && hash_of(smallest.tree) != hash_of(shrink.last_run().tree))
      finding = confirm(cases_, smallest = shrink.last_run(), shrink.failure(), known);
    if (finding.rate == 0 && timeout < limit) continue;
    // A fault that needs what earlier cases left behind may have shrunk to nothing of itself.
    if (finding.rate == 0)
      finding = confirm(cases_, smallest = pending.item, pending.failure, known);

    finding.calls_to_shrink = shrink.calls();
    finding.shrink_ran_out_of_time = shrink.out_of_time();
    if (hash_of(smallest.tree) != hash_of(pending.item.tree)) {
      finding.before_shrinking = cases_.show(pending.item.tree);
    }
    if (known == nullptr || !known->when.empty()) handled_.insert(group);
    if (known != nullptr) avoid_if_slow(*known, pending.failure);
    return std::pair(std::move(smallest), std::move(finding));
  }
}

}  // namespace sf::runner
