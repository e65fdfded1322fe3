// The experiments: it runs cases within the budget, and keeps what each set of dims did.
#pragma once

#include <array>
#include <deque>
#include <map>
#include <set>

#include "fuzz/explain/explain.h"
#include "fuzz/explain/features.h"
#include "fuzz/explain/variants.h"

namespace sf::explain {

/// The largest of the usual cases. A few have twice that, or are larger as their minimum is.
inline constexpr int64_t most_elements_tried = 1 << 20;

/// Dims fail if any values and layouts make them fail, so a case that passes may be tried again.
class Trials {
 public:
  /// `great` is for a pass that would be a surprise, or on which the rule rests.
  enum class Effort : uint8_t { usual, great };

  struct Tried {
    engine::Case item;
    Point point;
    int64_t elements = 0;
    bool fails = false;
    int attempts = 0;
  };

  Trials(const engine::Case& minimum, Executor& executor, const Budget& budget);

  const Evidence& evidence() const { return evidence_; }
  /// In the order in which they were first tried.
  const std::deque<Tried>& tried() const { return tried_; }
  const Tried& minimum() const { return tried_.front(); }
  /// Nothing for a case that lacks a dim of the minimum.
  std::optional<Point> point_of(const engine::Case& item) const;
  /// Whether it is known to fail; nothing if it has neither passed nor failed.
  std::optional<bool> known(const Point& point) const;
  bool is_new(const Point& point) const { return !known(point) && !told_nothing_.contains(point); }

  /// Whether it fails; nothing if it tells nothing.
  std::optional<bool> test(const engine::Case& item, Effort effort = Effort::usual);
  /// Whether these dims, which have passed, have been tried too hard for `retest` to add much.
  bool is_firm(const Point& point) const;
  /// Tries harder on passing cases that have not had that yet. True if one then fails.
  bool retest(const std::vector<Point>& suspects);
  /// The same for this very case, whose dims have passed.
  bool still_passes(const engine::Case& item);
  /// Adds the conditions of this case's path to the evidence.
  void ask_conditions(const engine::Case& item);

  int64_t calls() const { return calls_; }
  /// Whether each call must count, as with compiled code.
  bool is_frugal() const { return budget_.calls < 300; }
  bool must_stop() const {
    return spent_ + reserve_ >= budget_.calls || executor_.is_out_of_time();
  }
  /// That much of the budget is out of reach until this is called again.
  void reserve(int64_t calls) { reserve_ = calls; }
  /// Of any case. It falls once one has hung.
  int64_t most_elements() const { return most_elements_; }

  bool needs_values() const { return needs_values_; }
  bool needs_layouts() const { return needs_layouts_; }
  /// The minimum with the other values or layout with which it passed.
  const std::optional<engine::Case>& passing_minimum() const { return passing_minimum_; }

 private:
  using Outcome = Executor::Outcome;

  Outcome run(const engine::Case& item);
  /// Nothing if the draft has other dims, which may follow from values and layouts.
  std::optional<engine::Case> built_at(const Point& point, const engine::Node& draft);
  /// The case with other contents, but for those that its dims follow from, such as lengths.
  std::optional<engine::Case> with_contents(const engine::Node& tree, const Point& point,
                                            Contents contents);
  void vary_minimum();
  int attempts_for(Effort effort) const;
  Contents contents_for(int attempt) const;
  std::optional<engine::Case> with_other_layout(const engine::Node& tree, const Point& point,
                                                int attempt);
  void record(const engine::Case& item, const Point& point, bool fails, int attempts);

  Executor& executor_;
  Budget budget_;
  int64_t calls_ = 0;
  int64_t spent_ = 0;
  int64_t reserve_ = 0;
  int64_t most_elements_;
  engine::Random random_{0};
  Evidence evidence_;
  std::deque<Tried> tried_;
  std::map<Point, size_t> positions_;
  std::set<Point> told_nothing_;
  /// How often each kind has shown the failure, and how often it has hidden it.
  std::array<int64_t, kinds_of_contents> hits_{};
  std::array<int64_t, kinds_of_contents> misses_{};
  /// The attempts that all those took.
  int64_t attempts_to_hit_ = 0;
  /// The names of the root's draws whose contents have changed a dim.
  std::set<std::string> behind_dims_;
  int searches_behind_dims_ = 0;
  int questions_ = 0;
  bool needs_values_ = false;
  bool needs_layouts_ = false;
  std::optional<engine::Case> passing_minimum_;
};

int64_t elements_of(const engine::Case& item);

}  // namespace sf::explain
